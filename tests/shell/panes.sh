#!/bin/bash
# Keys, and the screens that they lead to.
# shellcheck disable=SC2016 # $FITSCOPE is for the shell in the terminal
# shellcheck source=tests/support/tap.sh
. "$TOP_SRCDIR/tests/support/tap.sh"
# shellcheck source=tests/support/screen.sh
. "$TOP_SRCDIR/tests/support/screen.sh"

awk 'BEGIN { print "id,size,town,built,price"
             for (i = 1; i <= 40; i++)
                 printf "%d,%s,%s,2020-01-%02d,%d\n", i, i == 3 ? "" : 50 + i,
                     i % 2 ? "Bath" : "York", i % 28 + 1, 100 + 2 * i + i % 2 * 30 + i % 3 }' \
    >homes.csv

# screen_is FIRST_LINE <EXPECTED: from that line down, the screen is exactly this text.
screen_is() {
    cat >expected
    eventually matches_expected "$1" || {
        screen | tail -n "+$1" | head -n "$(wc -l <expected)" | diff expected -
        return 1
    }
}
matches_expected() { screen | tail -n "+$1" | head -n "$(wc -l <expected)" | cmp -s - expected; }

open_small() { open_shell 60 12 && start 'LANG=C $FITSCOPE homes.csv' && sees Features; }

features() {
    open_small && press Down Down Space && sees 'features -town' && eventually shows 'expect r2' &&
        press Down && screen_is 1 <<'END' && quits
 homes.csv  40 rows  price (regression)  kfold 5 seed=0
+= Features ========================================== 1/4 +
| -  id                                 identifier ########|
|[x] size                             number +0.83 ########|
|[ ] town                           2 levels  0.50 ##      |
| -  built                                    date #|#|::::|
|    price                                  target ::||#|::|
|                                                          |
+----------------------------------------------------------+
 built: left out; date, correlation +0.11         view down
END
}
check "the feature pane has types, associations and reasons" features

sorting() {
    open_small && sees '\+0\.83' && types s && sees 'by association' && screen_is 3 <<'END' &&
|    price                                  target ::||#|::|
|[x] size                             number +0.83 ########|
|[x] town                           2 levels  0.50 ##      |
| -  id                                 identifier ########|
END
        press Down Down Space && sees 'features -town' && types s/si && press Enter t &&
        sees 'size \(regression' && press g && sees '^ built:' && quits
}
check "s sorts the features, and keys act on the column under the cursor" sorting

parameters() {
    open_small && press Tab Down Enter && sees '> ridge' 'expect r2' && press Tab Right &&
        sees 'set alpha=2 +expect r2' && press Enter 7 Enter && sees 'set alpha=7 +expect r2' &&
        press Down && screen_is 2 <<'END' && quits
+= Parameters =============================================+
| alpha                                              < 7 > #
| loss                                             squared #
| degree                                                 1 |
| interval                                            none |
| splines                                             none |
| scale                                           standard |
+----------------------------------------------------------+
END
}
check "Enter chooses a model; a parameter is stepped or typed" parameters

relevant_parameters() {
    open homes.csv && runs 'model tree; view parameters' && sees min_samples_leaf ccp_alpha &&
        lacks criterion && runs 'target town; view parameters' && sees 'criterion +gini' && quits
}
check "a parameter that the task ignores is not listed" relevant_parameters

data() {
    open_small && types ':filter id != 2; view row 3' && press Enter Escape &&
        sees '\[Data\]' '39 of 40' && press Right && screen_is 2 <<'END' && quits
+= Fit  Curve  Compare  Model [Data] Log ============= 2/5 +
|row  id  size  town  built       price                    |
|  1   1    51  Bath  2020-01-02    133                    #
|  3   3     -  Bath  2020-01-04    136                    |
|  4   4    54  York  2020-01-05    109                    |
|  5   5    55  Bath  2020-01-06    142                    |
|  6   6    56  York  2020-01-07    112                    |
+----------------------------------------------------------+
 row 3, size: missing                            view right
END
}
check "the Data tab shows the rows in use under their own numbers" data

sealed() {
    open homes.csv && runs 'seal 0.9' && sees '4 of 40 rows' && runs 'view data' &&
        sees 'Bath|York' && [ "$(screen | grep -cE 'Bath|York')" = 4 ] && quits
}
check "and never a sealed one" sealed

starting() {
    open_shell && start '$FITSCOPE' && sees sample:penguins 'generate sine' &&
        types /hom && press Enter && sees 'Enter runs: load homes.csv' && press Enter &&
        sees '40 rows' baseline && press o Down Enter && sees penguins Confusion && quits
}
check "the start screen offers samples, generated data and files" starting

bad_start() {
    open_shell && start '$FITSCOPE nowhere.csv -t y' && sees 'error: .*nowhere.csv' 'Open a table' &&
        quits
}
check "a file that cannot be read leaves the start screen and the reason" bad_start

dial() {
    open '-i -e "generate quadratic"' && types '>' &&
        sees 'set degree=2 +expect r2 0\.[0-9]+, \+0\.[0-9]+ on the run before +[0-9.]+ m?s' \
            'degree +< 2 >' '\* linear degree=2' &&
        types 'u<' && sees 'as simple as it goes' && press C-r && sees 'degree +< 2 >' && quits
}
check "the dial refits, and the status line echoes its command and the change" dial

typed_ahead() {
    open '-i -e "generate sine"' && types '>>>><K:runs' && press Enter &&
        sees 'degree +< 4 >' '1 .*linear degree=4' && press Escape && sees 'q quit' && quits
}
check "keys that are typed ahead all count, in order" typed_ahead

staleness() {
    open homes.csv && runs 'option live=no' && types '>' && sees 'Scores.* stale' &&
        types K && sees 'kfold 5 +expect r2' && eventually lacks stale && quits
}
check "results that no longer match the settings say so" staleness

keeping_groups() {
    open homes.csv && runs 'scheme kfold 4 time=built gap=2' && types H &&
        sees 'holdout 0.25 for later built after a gap of 2' && types K &&
        sees 'kfold 5 for later built after a gap of 2' && quits
}
check "H and K keep the order in time, and its gap" keeping_groups

detected() {
    awk 'BEGIN { print "patient,dose,outcome"
                 for (i = 0; i < 200; i++) print i % 25 "," i * 37 % 101 "," (i % 25 % 3 ? "well" : "ill") }' \
        >visits.csv
    open visits.csv && sees 'kfold 5 for new patient \(by name\)' 'Scores.*positive: ill' &&
        resize 132 43 && sees 'for new patient \(its name says subjects\)' && quits
}
check "the title bar has the structure that was found, and why" detected

plots() {
    open homes.csv && press Down Down x && sees 'plot fit town' 'Fit along town' &&
        types ':runs; export  plot shown.txt' && press Enter && eventually grep -q town shown.txt &&
        press Escape p && sees 'plot residuals' && types b && sees '⠂|⠄|⠐|⠠' &&
        runs 'plot qq' && runs 'model tree' && sees '> tree' '[Qq]uantile' && quits
}
check "x, p and b change the plot, and export writes the one on show" plots

plot_notes() {
    open homes.csv && press Down x && sees "note: the plot leaves out 1 row without 'size'" &&
        runs 'model boost; plot loss' && sees 'note: early stopping is off' && quits
}
check "a plot's own notes are shown under it" plot_notes

long_echo() {
    open homes.csv && types /bui && press Enter x && sees '^ plot scatter built price' && quits
}
check "a key's command is echoed even where its summary does not fit" long_echo

comparing() {
    open homes.csv && runs 'compare tree ridge' && sees '\[Compare\]' 'baseline +[-0-9]' &&
        press Enter && sees '> (tree|ridge)' && lacks stale &&
        press Escape Down Space && sees 'Log.* stale' && quits
}
check "Enter adopts a row of a comparison, which other features make stale" comparing

remedy() {
    open '-i -e "generate sine n=200"' && types D && sees Underfit 'A apply the remedy' &&
        types A && sees '\[Fit\]' 'expect r2 .*\+0\.[0-9]+ on the run before' &&
        lacks 'A apply' && quits
}
check "A applies the remedy of a diagnosis" remedy

best_model() {
    open '-i -e "generate sparse n=200 noise=8"' && types M &&
        sees '\[Compare\]' '> stack' 'linear +0\.[0-9]+ .*simplest' 'A adopt the simplest' &&
        types A && sees '> bayes' && lacks 'A adopt' && quits
}
check "M builds a stack, and A adopts the simplest model that will do" best_model

output() {
    open homes.csv && types ':help' && press Enter && sees '\[Log\]' '> help' &&
        press PgDn && eventually lacks '> help' && press Escape && types '/> load' &&
        sees '> load homes.csv' && press Enter Escape && sees '\[Fit\]' && quits
}
check "long output opens the Log, which scrolls and can be searched" output

long_title() {
    cp homes.csv homes-sold-in-two-towns.csv
    open homes-sold-in-two-towns.csv && runs 'seal 0.2; scheme kfold 4 time=built' &&
        sees '32 of 40 rows +price +kfold 4 for later built' && resize 60 12 &&
        sees 'price +kfold 4 for later built' && quits
}
check "the title bar never cuts the scheme" long_title

outlier() {
    awk 'BEGIN { print "x,y"
                 for (i = 0; i < 500; i++) print i % 97 "," 10 * (i % 97) + i % 9 + 600 * (i == 50) }' \
        >outlier.csv
    open outlier.csv && sees ' [1-9] \+.*\^' ' -[1-9] \+' && quits
}
check "one outlier does not flatten the small plot of residuals" outlier

perfection() {
    open sample:diabetes && runs 'derive copy = progression; features +copy; view fit' &&
        sees 'perfect\? D looks for a leak' &&
        types D && sees 'Possible leak' && types A && sees 'features -copy +expect r2 0\.4' && quits
}
check "a perfect score is questioned, and A removes the leak" perfection

told_once() {
    open homes.csv 132 43 && types a && sees 'no features are selected; choose' &&
        eventually lacks 'working|stale' && [ "$(screen | grep -c 'no features are')" = 1 ] && quits
}
check "an error that fails every pane is told once" told_once

named_target() {
    open 'homes.csv -t size' && runs 'view log' && sees '> load' 'target: size' &&
        lacks 'target: price' && quits
}
check "with -t, the guessed target is not reported" named_target

tuned() {
    open '-i -e "generate sparse n=60; features x2?"' && runs 'model tree; tune; view fit' &&
        sees 'Scores.*allows for [0-9]+ tries' &&
        runs 'model linear' && eventually lacks 'allows for' && quits
}
check "a tuned model's scores say that they allow for the search" tuned

unclipped() {
    awk 'BEGIN { print "a,b,c,y"; for (i = 0; i < 90; i++) print (i % 9 ? i % 7 : -999) ",k" i % 2 ",," i }' \
        >a-table-with-quite-a-long-name.csv
    open a-table-with-quite-a-long-name.csv && sees 'name.csv: 90 rows, 4 columns( |$)' 'na=-999' &&
        lacks '~$' && quits && open sample:penguins && press Down Space &&
        sees 'features -bill_length_mm +expect accuracy' && runs 'seal; save model penguins.fsm' &&
        sees '^ saved logistic.* in use( |$)' && quits
}
check "the status line sheds details before it cuts words" unclipped

finish
