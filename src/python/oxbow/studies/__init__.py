"""Study files, sweeps over rank counts, and starting the program here or under Slurm."""
