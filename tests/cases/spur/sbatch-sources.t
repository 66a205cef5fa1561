What sbatch does beyond the recorded cases: files of variables and hosts, rivals from different sources, and its own status.

--export-file gives the job those variables in place of the submitter's, from a path or a descriptor.

  $ printf 'A=x,y\0B=two\nlines\0' >variables
  $ C=3 sbatch -Q -W -o out --export-file=variables --wrap 'echo "$A $B ${C-unset}"; /usr/bin/env | grep -c ^SLURM_CONF='; cat out
  x,y two
  lines unset
  1
  $ sbatch -Q -W -o out --export-file=5 --wrap 'echo $A' 5<variables; cat out
  x,y

A step sees what the script has changed since --export=ALL,NAME=VALUE.

  $ sbatch -Q -W -o out --export=ALL,A=1 --wrap 'A=2 srun printenv A'; cat out
  2

The command line's way of asking for memory or GPUs replaces the script's, and mail types add up.

  $ cat >job.sh <<'END'
  > #!/bin/sh
  > #SBATCH -p gpu --mem=1G --gpus=2
  > #SBATCH --mail-type=BEGIN
  > #SBATCH --mail-type=FAIL
  > END
  $ scontrol show job "$(sbatch -H --parsable --mem-per-cpu=200 --gres=gpu:1 job.sh)" | grep -oE '(MinMemory[A-Za-z]*|TresPer[A-Za-z]*|MailType)=[^ ]*' | sort
  MailType=BEGIN,FAIL
  MinMemoryCPU=200M
  TresPerNode=gres/gpu:1

Nodes may be listed in a file.

  $ printf 'c2\r\nc1 # both\r\n' >hosts; sbatch -Q -W -o out -F hosts --wrap 'echo $SLURM_JOB_NODELIST'; cat out
  c[1-2]

With -M the cluster is named, and -Q silences even --parsable.

  $ sbatch -H -M bed --wrap true; sbatch -H -M bed --parsable --wrap true; sbatch -H -Q --parsable --wrap true
  Submitted batch job \d+ on cluster bed (re)
  \d+;bed (re)

SLURM_EXIT_ERROR tells a refusal from a failed job, and a job killed by a signal gives 1.

  $ SLURM_EXIT_ERROR=77 sbatch -W -p nowhere --wrap true 2>/dev/null
  [77]
  $ SLURM_EXIT_ERROR=77 sbatch -Q -W -o /dev/null --wrap 'kill -TERM $$'
  [1]

An option that Spur lacks is refused by name.

  $ sbatch --mem-bind=local --wrap true
  sbatch: error: option '--mem-bind' is not supported
  [1]
