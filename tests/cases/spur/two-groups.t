The worked example of docs/admin/administration.md, as it is written there. Ann and Bob are user1 and user2.

  $ sed -e '/^## Nodes/,$d' -e 's/\bann\b/user1/; s/\bbob\b/user2/' $EXAMPLES/../docs/admin/administration.md >page
  $ block() { awk -v kind=$1 -v wanted=${2:-1} '/^```/ {inside = $0 == "```" kind && ++seen == wanted; next} inside' page; }
  $ printf '#!/bin/sh\nsleep 600\n' >train.sh
  $ block ini >>$SLURM_CONF
  $ block sh | sh -e >/dev/null

A transcript's commands run as their users, and its last one comes to print what the page says.

  $ follow() {
  >   block console $1 | sed -nE 's/^(user.)\$/bed as \1/p' >commands
  >   block console $1 | grep -v '^user.\$' >expected
  >   sed '$d' commands | sh -e
  >   wait_for sh -c "$(tail -1 commands) | diff expected -"
  >   tail -n+2 expected | cut -c1-25
  > }
  $ follow 1
  first     vision  RUNNING
  second    vision  PENDING
  borrowed  spare   RUNNING
  $ follow 2
  first     vision  RUNNING
  second    vision  PENDING
  borrowed  spare   PENDING
  owner     speech  RUNNING

The borrower runs again when the owner is done.

  $ scancel -n owner; wait_output RUNNING squeue -h -n BORROWED -o %T
  RUNNING
