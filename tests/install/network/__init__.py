"""The parts of replay_network.py."""
