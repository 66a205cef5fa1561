Options that are easily taken for granted do what Slurm's manuals say.

srun's own prolog knows the job and the step.

  $ printf '#!/bin/sh\necho "$SLURM_JOB_ID.$SLURM_STEP_ID $*"\n' >hook; chmod 755 hook
  $ srun -Q --prolog=./hook true
  1.0 true

An update takes back what `show job` prints, and --network reaches the job and the site's tools.

  $ job=$(sbatch --parsable -H -p gpu -n1 -c2 --gpus-per-task 1 --network=sharp -o out --wrap 'echo $SLURM_NETWORK')
  $ scontrol show job $job | grep -oE '(TresPerTask|Network)=\S*'
  Network=sharp
  TresPerTask=cpu=2,gres/gpu=1
  $ scontrol update JobId=$job TresPerTask=cpu=4,gres/gpu=2; scontrol show job $job | grep -o 'TresPerTask=\S*'
  TresPerTask=cpu=4,gres/gpu=2
  $ scontrol release $job; wait_job $job COMPLETED; cat out
  sharp

What has no effect says so, and a wrong value is refused.

  $ sbatch -Q -H --switches=1@5 --profile=task --acctg-freq=task=1,energy=5 --wrap true 2>&1 | cut -d' ' -f3
  --acctg-freq
  --profile
  --switches
  $ sbatch --switches=few --wrap true
  sbatch: error: Invalid --switches specification
  [1]

A job can be requeued into SPECIAL_EXIT, and found by that state.

  $ job=$(sbatch --parsable --wrap 'sleep 300'); wait_job $job RUNNING; scontrol requeuehold State=SpecialExit $job
  $ wait_output SE squeue -h -t SE -o %t
  SE

The components of a step take the host file's names in turn, and each has its own input.

  $ printf 'c2\r\n\r\nc1\r\nc1\r\n' >hosts; SLURM_HOSTFILE=hosts srun -Q -l -n1 hostname : -n2 hostname | sort
  0: c2
  1: c1
  2: c1
  $ SLURM_HOSTFILE=hosts srun -n4 true
  srun: error: SLURM_HOSTFILE: hosts has fewer names than there are tasks
  [1]
  $ echo line | srun -Q -l -w c1 -i none wc -l : -w c2 -i all wc -l | sort
  0: 0
  1: 1

A period's end without a year is not put before its start.

  $ on() { faketime "$1 12:00" sreport cluster utilization start=$2 end=$3 | grep -oE '20..-..-..' | xargs; }
  $ on 2026-01-02 0101 0110; on 2026-01-02 1201 1231
  2026-01-01 2026-01-09
  2025-12-01 2025-12-30
