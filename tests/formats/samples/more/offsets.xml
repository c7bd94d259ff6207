<?xml version="1.0"?>
<record>
<TEXT><![CDATA[Mara Voss flew to Oslo.]]></TEXT>
<TAGS>
<NAME id="P0" start="0" end="9" text="Mara Voss" TYPE="PATIENT"/>
<CITY id="P1" spans="18~22" text="Oslo"/>
</TAGS>
</record>
