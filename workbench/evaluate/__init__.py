"""Measuring agents: experiments, Harbor's jobs and simulations."""
