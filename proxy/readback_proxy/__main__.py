from readback_proxy.cli import main

main()
