from .in_worker.worker import main

main()
