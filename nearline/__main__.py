from nearline.commands.cli import main

main()
