"""Time the jobs that are rare and large, and watch their memory. The texts are made up, since only size matters."""
