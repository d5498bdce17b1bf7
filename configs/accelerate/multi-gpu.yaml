# Each GPU holds the whole model. Give --num_processes for another number of them.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
mixed_precision: bf16
num_processes: 2
