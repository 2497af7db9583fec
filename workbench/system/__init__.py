"""What differs between operating systems, and between an installed package and a frozen build."""
