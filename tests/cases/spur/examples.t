Every script in examples/ runs on the cluster that is described there.

Cluster: ../../examples/cluster

  $ cp "$EXAMPLES"/*.sh .; ls *.sh | xargs
  hello.sh multi-node.sh pipeline.sh shared-gpu.sh sweep.sh

  $ spur submit --wait hello.sh; cat spur-1.out
  Submitted batch job 1
  Hello from job 1 on gpu? (glob)

  $ sbatch -Q --wait sweep.sh; cat sweep-*.out
  task 0 trains with learning rate 0.1
  task 1 trains with learning rate 0.03
  task 2 trains with learning rate 0.01
  task 3 trains with learning rate 0.003

  $ ./pipeline.sh
  prepare
  train
  evaluate

  $ sbatch -Q --wait multi-node.sh; sort train.out
  rank 0 on gpu1 has GPU 0 and meets at gpu1
  rank 1 on gpu1 has GPU 1 and meets at gpu1
  rank 2 on gpu2 has GPU 0 and meets at gpu1
  rank 3 on gpu2 has GPU 1 and meets at gpu1

  $ sbatch -Q --wait shared-gpu.sh; cat small.out
  1 shard of GPU 0 on dev1
