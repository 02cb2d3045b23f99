from deskline.cli.main import main

main()
