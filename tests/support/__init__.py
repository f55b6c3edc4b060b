"""What the tests share: the two VMs, and Java programs that run on both."""
