The examples of docs/user/tutorial.md, as they are written there.

  $ page=$EXAMPLES/../docs/user/tutorial.md
  $ block() { awk -v kind=$1 -v wanted=$2 '/^```/ {inside = $0 == "```" kind && ++seen == wanted; next} inside' $page; }
  $ block sh 1 >first.sh; block sh 2 >sweep.sh; block python 1 >train.py; block sh 3 >train.sh

The commands of each transcript print what the page says.

  $ follow() {
  >   block console $1 | sed -n 's/^\$ //p' >commands
  >   block console $1 | grep -v '^\$ ' >expected
  >   bed as user1 bash -e commands 2>&1 | diff expected - && tail -1 expected
  > }
  $ follow 1
  This job has 1 GPU.
  $ follow 2
  The learning rate is 0.003.
  $ follow 3
  Finished.
