<?xml version="1.0"?>
<PubmedArticleSet>
<PubmedArticle><PMID>7</PMID><ArticleTitle>Gout in <i>Oslo</i>.</ArticleTitle></PubmedArticle>
</PubmedArticleSet>
