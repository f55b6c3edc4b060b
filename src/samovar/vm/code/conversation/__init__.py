"""The VM's end of the conversation with the compiler: its process, the answers, and the check before installing."""
