#include "model/tree/split_index.h"

enum { LEAST_LEAF_ENTRIES = 16 };

/* Of one class in a segment: its rows, and the extremes of its running count less its share. */
typedef struct {
    double rows, low, high;
} Excess;

/* Its first child is the next segment. The entries of one key are never parted. */
typedef struct {
    uint32_t begin, end; /* entries */
    uint32_t second;     /* child; 0 in a leaf */
    uint32_t rows;       /* that are left, with their repeats */
    bool stale;
} Segment;

typedef struct {
    const RankedColumn *ranked;
    uint32_t missing_key;
    uint64_t *entries; /* ascending: a key in the high half, and a member in the low */
    size_t head, tail; /* no member is left outside these entries */
    Segment *segments;
    Excess *excesses; /* [segment][class] */
} IndexedColumn;

/* Members are the node's distinct rows, numbered in order. */
struct SplitIndex {
    const GrownTree *grown;
    size_t member_count, class_count;
    uint32_t *rows, *classes, *repeats; /* [member]; one that was removed has no repeats */
    uint32_t *next_of_class;            /* [member] */
    uint32_t *first_of_class;           /* [class]; member_count ends a list */
    double *shares;                     /* [class], when the index was built */
    double *passed, *pending;           /* [class]: scratch */
    uint32_t *peeled;                   /* scratch */
    IndexedColumn *columns;             /* each column, and its second order if it has one */
    size_t order_count;
    uint32_t *places; /* [column of the design]: in `columns` */
};

static uint32_t key_of(uint64_t entry)
{
    return (uint32_t)(entry >> 32);
}

static uint32_t member_key(const SplitIndex *index, const IndexedColumn *column, size_t member)
{
    const uint32_t key = column->ranked->keys[index->rows[member]];
    return key == MISSING_RANK ? column->missing_key : key;
}

static IndexedColumn *column_in(const SplitIndex *index, ColumnOrder order)
{
    return &index->columns[index->places[order.column] + order.missing_last];
}

static bool has_one_key(const IndexedColumn *column, const Segment *segment)
{
    return key_of(column->entries[segment->begin]) == key_of(column->entries[segment->end - 1]);
}

static Excess *excesses_of(const SplitIndex *index, const IndexedColumn *column, size_t segment)
{
    return column->excesses + segment * index->class_count;
}

static void widen(Excess *excess, double value)
{
    excess->low = MIN(excess->low, value);
    excess->high = MAX(excess->high, value);
}

/* A class's excess turns only at its own rows. A leaf of one key may be of any length, so it is
 * counted just once, and removals keep its counts. */
static void measure_leaf(const SplitIndex *index, IndexedColumn *column, size_t at, bool counted)
{
    Segment *leaf = &column->segments[at];
    Excess *excesses = excesses_of(index, column, at);
    const bool one_key = has_one_key(column, leaf);
    if (!(one_key && counted)) {
        memset(excesses, 0, index->class_count * sizeof *excesses);
        leaf->rows = 0;
        for (size_t i = leaf->begin; i < leaf->end; i++) {
            const uint32_t member = (uint32_t)column->entries[i];
            const double share = index->shares[index->classes[member]];
            Excess *own = &excesses[index->classes[member]];
            widen(own, own->rows - share * leaf->rows);
            own->rows += index->repeats[member];
            leaf->rows += index->repeats[member];
            widen(own, own->rows - share * leaf->rows);
        }
    }
    for (size_t k = 0; k < index->class_count; k++) {
        excesses[k] = one_key ? (Excess){.rows = excesses[k].rows} : excesses[k];
        widen(&excesses[k], excesses[k].rows - index->shares[k] * leaf->rows);
    }
}

static void refresh(const SplitIndex *index, IndexedColumn *column, size_t at, bool counted)
{
    Segment *segment = &column->segments[at];
    if (!segment->stale) {
        return;
    }
    segment->stale = false;
    if (!segment->second) {
        measure_leaf(index, column, at, counted);
        return;
    }
    refresh(index, column, at + 1, counted);
    refresh(index, column, segment->second, counted);
    const uint32_t first_rows = segment[1].rows;
    segment->rows = first_rows + column->segments[segment->second].rows;
    const Excess *first = excesses_of(index, column, at + 1);
    const Excess *second = excesses_of(index, column, segment->second);
    Excess *both = excesses_of(index, column, at);
    for (size_t k = 0; k < index->class_count; k++) {
        const double middle = first[k].rows - index->shares[k] * first_rows;
        both[k] =
            (Excess){first[k].rows + second[k].rows, MIN(first[k].low, middle + second[k].low),
                     MAX(first[k].high, middle + second[k].high)};
    }
}

/* Lays out the tree over leaves that start at starts[0] to starts[count - 1]. */
static void lay_out(Segment *segments, size_t at, const uint32_t *starts, size_t count)
{
    segments[at] = (Segment){.begin = starts[0], .end = starts[count], .stale = true};
    if (count > 1) {
        const size_t half = count / 2;
        segments[at].second = (uint32_t)(at + 2 * half);
        lay_out(segments, at + 1, starts, half);
        lay_out(segments, at + 2 * half, starts + half, count - half);
    }
}

/* A leaf has one key, or at most `room` entries. Returns how many leaves there are. */
static size_t find_leaves(const uint64_t *entries, size_t count, size_t room, uint32_t *starts)
{
    size_t leaves = 0;
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && key_of(entries[end]) == key_of(entries[begin])) {
            end++;
        }
        if (leaves == 0 || end - starts[leaves - 1] > room) {
            starts[leaves++] = (uint32_t)begin;
        }
    }
    starts[leaves] = (uint32_t)count;
    return leaves;
}

static bool index_column(SplitIndex *index, ColumnOrder order, const SplitScratch *scratch,
                         Arena *arena, Error *error)
{
    const RankedColumn *ranked = &index->grown->training->columns[order.column];
    IndexedColumn *column = &index->columns[index->order_count++];
    *column = (IndexedColumn){.ranked = ranked,
                              .missing_key = order.missing_last ? ranked->count : MISSING_RANK};
    const size_t count = index->member_count;
    uint32_t *keys = scratch->keys;
    for (size_t member = 0; member < count; member++) {
        keys[member] = member_key(index, column, member);
    }
    const uint64_t *entries = sort_by_key(keys, count, scratch);
    uint32_t *starts = keys;
    const size_t room = ranked->is_levels ? 0 : MAX(LEAST_LEAF_ENTRIES, index->class_count);
    const size_t leaves = find_leaves(entries, count, room, starts);
    column->entries = arena_copy(arena, entries, count, sizeof *entries);
    column->tail = count;
    column->segments = ARENA_ARRAY(arena, Segment, 2 * leaves);
    column->excesses = ARENA_ARRAY(arena, Excess, 2 * leaves * index->class_count);
    if (!arena_ok(arena, error)) {
        return false;
    }
    lay_out(column->segments, 0, starts, leaves);
    refresh(index, column, 0, false);
    return true;
}

SplitIndex *split_index_new(const GrownTree *grown, const GrownNode *node,
                            const SplitScratch *scratch, Job *job, Arena *arena, Error *error)
{
    const Training *training = grown->training;
    const size_t count = node->end - node->begin;
    const size_t classes = training->class_count;
    const SplitIndex fresh = {
        .grown = grown,
        .member_count = count,
        .class_count = classes,
        .rows = arena_copy(arena, grown->order + node->begin, count, sizeof(uint32_t)),
        .classes = ARENA_ARRAY(arena, uint32_t, count),
        .repeats = ARENA_ARRAY(arena, uint32_t, count),
        .next_of_class = ARENA_ARRAY(arena, uint32_t, count),
        .first_of_class = ARENA_ARRAY(arena, uint32_t, classes),
        .shares = ARENA_ZEROED(arena, double, classes),
        .passed = ARENA_ARRAY(arena, double, classes),
        .pending = ARENA_ZEROED(arena, double, classes),
        .peeled = ARENA_ARRAY(arena, uint32_t, count),
        .columns = ARENA_ARRAY(arena, IndexedColumn, 2 * training->column_count),
        .places = ARENA_ARRAY(arena, uint32_t, training->column_count),
    };
    SplitIndex *index = arena_copy(arena, &fresh, 1, sizeof fresh);
    if (!arena_ok(arena, error)) {
        return nullptr;
    }
    for (size_t k = 0; k < classes; k++) {
        index->first_of_class[k] = (uint32_t)count;
    }
    for (uint32_t member = (uint32_t)count; member-- > 0;) {
        const uint32_t k = (uint32_t)training->responses[index->rows[member]];
        index->classes[member] = k;
        index->repeats[member] = grown->repeats[index->rows[member]];
        index->shares[k] += (double)index->repeats[member] / node->rows;
        index->next_of_class[member] = index->first_of_class[k];
        index->first_of_class[k] = member;
    }
    for (size_t c = 0; c < training->column_count; c++) {
        index->places[c] = (uint32_t)index->order_count;
        if (!job_check(job, error) ||
            !index_column(index, (ColumnOrder){c, false}, scratch, arena, error) ||
            (training->columns[c].has_missing &&
             !index_column(index, (ColumnOrder){c, true}, scratch, arena, error))) {
            return nullptr;
        }
    }
    return index;
}

static void list_add(Shortlist *list, uint32_t key, size_t class_number, uint32_t repeats)
{
    if (repeats > 0) {
        list->keys[list->count] = key;
        list->classes[list->count] = (uint32_t)class_number;
        list->repeats[list->count++] = repeats;
    }
}

void split_index_classes(SplitIndex *index, const SplitScratch *scratch, Shortlist *list)
{
    size_t present = 0;
    for (size_t k = 0; k < index->class_count; k++) {
        uint32_t *first = &index->first_of_class[k];
        while (*first < index->member_count && index->repeats[*first] == 0) {
            *first = index->next_of_class[*first];
        }
        scratch->keys[present] = *first;
        present += *first < index->member_count;
    }
    const uint64_t *firsts = sort_by_key(scratch->keys, present, scratch);
    list->count = 0;
    for (size_t i = 0; i < present; i++) {
        const uint32_t k = index->classes[key_of(firsts[i])];
        list_add(list, 0, k, (uint32_t)index->columns->excesses[k].rows);
    }
}

/* One pass over a column, from its lowest key. */
typedef struct {
    const SplitIndex *index;
    const IndexedColumn *column;
    double min_rows, bar;
    bool opens_all;
    double rows_passed;
    uint32_t last_key; /* of the segments passed */
    Shortlist *list;
} Listing;

/* With d a class's excess over its share p among the first n of N rows, Gini gains the sum of
 * d^2 N / (n (N - n)). Entropy gains no more than that with d^2 / p, which is chi-square. */
static bool may_hold_split(const Listing *listing, size_t at)
{
    const SplitIndex *index = listing->index;
    const double all = listing->column->segments->rows;
    const double rows = listing->column->segments[at].rows;
    const double fewest = MAX(listing->rows_passed + 1, listing->min_rows);
    const double most = MIN(listing->rows_passed + rows, all - listing->min_rows);
    if (fewest > most) {
        return false;
    }
    if (listing->bar < 0) {
        return fewest == listing->min_rows || most == all - listing->min_rows;
    }
    const bool entropy = index->grown->training->entropies != nullptr;
    const Excess *excesses = excesses_of(index, listing->column, at);
    double squares = 0;
    for (size_t k = 0; k < index->class_count; k++) {
        const double share = listing->column->excesses[k].rows / all;
        const double start = index->passed[k] - share * listing->rows_passed;
        const double drift = (index->shares[k] - share) * rows;
        const double reach = MAX(start + excesses[k].high + MAX(drift, 0),
                                 -(start + excesses[k].low + MIN(drift, 0)));
        squares += share > 0 ? reach * reach / (entropy ? share * M_LN2 : 1) : 0;
    }
    const double bound = squares * all / MIN(fewest * (all - fewest), most * (all - most));
    const double rounding = 1e-6 * (bound + (double)index->class_count);
    return bound + rounding >= listing->bar;
}

static void list_pending(const Listing *listing)
{
    double *pending = listing->index->pending;
    for (size_t k = 0; k < listing->index->class_count; k++) {
        list_add(listing->list, listing->last_key, k, (uint32_t)pending[k]);
        pending[k] = 0;
    }
}

static void list_segment(Listing *listing, size_t at)
{
    const SplitIndex *index = listing->index;
    const IndexedColumn *column = listing->column;
    const Segment *segment = &column->segments[at];
    if (segment->rows == 0) {
        return;
    }
    const bool open = listing->opens_all || may_hold_split(listing, at);
    if (open && segment->second) {
        list_segment(listing, at + 1);
        list_segment(listing, segment->second);
        return;
    }
    if (open) {
        list_pending(listing);
    }
    const bool by_row = open && !has_one_key(column, segment);
    for (size_t i = segment->begin; by_row && i < segment->end; i++) {
        const uint32_t member = (uint32_t)column->entries[i];
        list_add(listing->list, key_of(column->entries[i]), index->classes[member],
                 index->repeats[member]);
    }
    const Excess *excesses = excesses_of(index, column, at);
    for (size_t k = 0; k < index->class_count; k++) {
        index->passed[k] += excesses[k].rows;
        index->pending[k] += by_row ? 0 : excesses[k].rows;
    }
    listing->rows_passed += segment->rows;
    listing->last_key = key_of(column->entries[segment->end - 1]);
    if (open) {
        list_pending(listing);
    }
}

void split_index_shortlist(SplitIndex *index, ColumnOrder order, uint32_t min_rows, double bar,
                           Shortlist *list)
{
    Listing listing = {.index = index,
                       .column = column_in(index, order),
                       .min_rows = min_rows,
                       .bar = bar,
                       .opens_all = column_in(index, order)->ranked->is_levels,
                       .list = list};
    memset(index->passed, 0, index->class_count * sizeof *index->passed);
    list->count = 0;
    list_segment(&listing, 0);
    list_pending(&listing);
}

static void remove_member(SplitIndex *index, uint32_t member)
{
    for (size_t c = 0; c < index->order_count; c++) {
        IndexedColumn *column = &index->columns[c];
        Segment *segments = column->segments;
        const uint32_t key = member_key(index, column, member);
        size_t at = 0;
        while (segments[at].second) {
            segments[at].stale = true;
            const size_t second = segments[at].second;
            at = key < key_of(column->entries[segments[second].begin]) ? at + 1 : second;
        }
        segments[at].stale = true;
        segments[at].rows -= index->repeats[member];
        excesses_of(index, column, at)[index->classes[member]].rows -= index->repeats[member];
    }
    index->repeats[member] = 0;
}

/* The entry of the first or last member that is left. */
static uint64_t outermost(const SplitIndex *index, IndexedColumn *column, bool first)
{
    while (index->repeats[(uint32_t)column->entries[column->head]] == 0) {
        column->head++;
    }
    while (index->repeats[(uint32_t)column->entries[column->tail - 1]] == 0) {
        column->tail--;
    }
    return column->entries[first ? column->head : column->tail - 1];
}

bool split_index_has_missing(SplitIndex *index, size_t column)
{
    IndexedColumn *missing_first = column_in(index, (ColumnOrder){column, false});
    return missing_first->ranked->has_missing &&
           key_of(outermost(index, missing_first, true)) == MISSING_RANK;
}

uint32_t split_index_peel(SplitIndex *index, GrownNode *node, bool missing_last,
                          uint32_t first_rows, const SplitScratch *scratch)
{
    IndexedColumn *column = column_in(index, (ColumnOrder){node->node.column, missing_last});
    const bool first = first_rows <= node->rows - first_rows;
    uint32_t count = 0;
    for (uint32_t rows = MIN(first_rows, node->rows - first_rows); rows > 0;) {
        const uint64_t entry = outermost(index, column, first);
        node->node.ranks[first ? 0 : 1] = key_of(entry);
        index->peeled[count++] = index->rows[(uint32_t)entry];
        rows -= index->repeats[(uint32_t)entry];
        remove_member(index, (uint32_t)entry);
    }
    node->node.ranks[first ? 1 : 0] = key_of(outermost(index, column, first));
    for (size_t c = 0; c < index->order_count; c++) {
        refresh(index, &index->columns[c], 0, true);
    }
    const uint64_t *sorted = sort_by_key(index->peeled, count, scratch);
    uint32_t *range = index->grown->order + (first ? node->begin : node->end - count);
    for (size_t i = 0; i < count; i++) {
        range[i] = key_of(sorted[i]);
    }
    return first ? count : node->end - node->begin - count;
}

void split_index_finish(const SplitIndex *index, const GrownNode *node)
{
    uint32_t *range = index->grown->order + node->begin;
    for (size_t member = 0; member < index->member_count; member++) {
        if (index->repeats[member] > 0) {
            *range++ = index->rows[member];
        }
    }
}
