from orienteer.cli import main

main(prog_name="orienteer")
