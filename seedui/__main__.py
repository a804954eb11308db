from seedui.cli.main import main

main()
