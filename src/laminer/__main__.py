from laminer.cli.main import main

main()
