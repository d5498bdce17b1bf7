# The frozen backbone is divided among the GPUs. Give --num_processes for another number of them.
compute_environment: LOCAL_MACHINE
distributed_type: FSDP
mixed_precision: bf16
num_processes: 2
fsdp_config:
  fsdp_version: 2
  fsdp_reshard_after_forward: true
  fsdp_cpu_ram_efficient_loading: false  # it would leave all but one process with no weights
