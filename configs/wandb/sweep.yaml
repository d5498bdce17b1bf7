# wandb sweep configs/wandb/sweep.yaml
#
# Each parameter is a key of the config. The figure is from the text that training holds out, so
# the search never sees a test query.
name: morphemoe-fast
method: bayes
run_cap: 40
metric: {name: held_out/mixture/acc@10, goal: maximize}
parameters:
  experts.morpheme.dimension: {values: [128, 256, 512]}
  experts.morpheme.training.learning_rate: {distribution: log_uniform_values, min: 0.001, max: 0.03}
  experts.morpheme.training.temperature: {distribution: log_uniform_values, min: 0.05, max: 0.3}
  experts.morpheme.training.epochs: {distribution: int_uniform, min: 2, max: 12}
  router.fusion: {values: [concat, attention, mlp]}
# Give each agent a working folder of its own, as its runs replace one model.
command: [
  "${env}", "${interpreter}", -m, moe, train, physics, --config, fast, --out, models/sweep,
  --overwrite, --set, coining.enabled=false, --set, tracking.mode=online, --set, "${args_json}",
]
