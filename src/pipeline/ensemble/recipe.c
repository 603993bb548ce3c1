/* The settings were chosen on the tables that tests/bench/arena_tables.R does not mark as unseen.
 * Work is counted in cells and weights, never in seconds, so a table always gets the same stack. */
#include "pipeline/ensemble/recipe.h"

#include "model/loss.h"
#include "pipeline/ensemble/stack.h"
#include "pipeline/member.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

typedef struct {
    Recipe recipe;
    double rows, features;
    double outputs; /* 1, or one for each of more than two classes */
    double folds;
    double fitted_rows; /* by all the folds' fits together */
    double allowance;   /* of work for each member, where 1 is a few seconds of one core */
    bool classes, timed;
    bool mostly_numbers;
} Menu;

static double clamp(double value, double low, double high)
{
    return fmin(fmax(value, low), high);
}

static double count_folds(double rows, Effort effort)
{
    switch (effort) {
    case EFFORT_QUICK:
        return rows <= 1500 ? 5 : rows <= 20000 ? 3 : 1;
    case EFFORT_NORMAL:
        return rows <= 15000 ? 5 : rows <= 100000 ? 3 : 1;
    default:
        return rows <= 20000 ? 8 : rows <= 150000 ? 5 : rows <= 400000 ? 3 : 1;
    }
}

static Menu menu_for(const Dataset *data, Effort effort)
{
    static const double allowances[] = {
        [EFFORT_QUICK] = 0.1, [EFFORT_NORMAL] = 1, [EFFORT_BEST] = 3};
    const double rows = (double)data->rows;
    const double folds = count_folds(rows, effort);
    size_t numbers = 0;
    for (size_t f = 0; f < data->feature_count; f++) {
        numbers += data->features[f].values != nullptr;
    }
    Menu menu = {
        .recipe.stack = spec_parse("stack", &(Error){}),
        .rows = rows,
        .features = (double)data->feature_count,
        .outputs = data->class_count > 2 ? (double)data->class_count : 1,
        .folds = folds,
        .fitted_rows = rows * fmax(folds - 1, 1) * (data->times && folds == 1 ? 2 : 1),
        .allowance = allowances[effort] * clamp(rows / 50000, 1, 4),
        .classes = data->class_count > 0,
        .timed = data->times != nullptr,
        .mostly_numbers = 2 * numbers > data->feature_count,
    };
    spec_set(menu.recipe.stack, "folds", number_exact(folds).chars, &(Error){});
    return menu;
}

PRINTF_LIKE(3, 4) static void add(Menu *menu, const char *label, const char *format, ...)
{
    Text text = {};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
    Spec *stack = menu->recipe.stack;
    menu->recipe.labels[stack->member_count] = label;
    *(Spec **)PUSH(stack->members, stack->member_count) = spec_parse(text.chars, &(Error){});
    text_free(&text);
}

/* `leaves` and `rate` suit a few thousand rows. More rows get larger trees, and where only few
 * rounds can be afforded, each takes a longer step. */
static void add_boost(Menu *menu, const char *label, double leaves, double rate, const char *rest)
{
    leaves *= menu->rows > 100000 ? 4 : menu->rows > 15000 ? 2 : 1;
    const double round_work =
        (menu->fitted_rows + 100 * leaves * menu->folds) * (menu->features + 12) * menu->outputs;
    const double rounds = 10 * round(clamp(5e9 * menu->allowance / round_work, 30, 3000) / 10);
    rate = round(100 * clamp(400 * rate / rounds, rate, 0.3)) / 100;
    add(menu, label,
        "boost n_estimators=%g learning_rate=%g max_leaf_nodes=%g min_samples_leaf=3 "
        "path_smooth=20 early_stopping=yes patience=%g %s",
        rounds, rate, leaves, fmax(round(3 / rate), 10), rest);
}

typedef struct {
    double units;           /* in each of two layers */
    double embedding, bins; /* 0 for none */
    double patience;
} NetworkShape;

/* Many features get a shorter and coarser embedding. A step costs as much as 30 rows do. */
static void add_network(Menu *menu, const char *label, NetworkShape shape, const char *rest)
{
    static const double rate = 0.01;
    static const double decay_epochs = 25; /* in which weight decay forgets, at any size */
    const double size = fmin(shape.embedding, menu->features > 150  ? 1
                                              : menu->features > 40 ? 2
                                                                    : 4);
    const double batch = exp2(clamp(round(log2(menu->rows) / 2), 5, 9));
    const double weights =
        shape.units * (menu->features * (size + 1) + shape.units + menu->outputs);
    const double epoch_work = menu->fitted_rows * weights * (1 + 30 / batch);
    const double epochs = fmin(floor(6e10 * menu->allowance / epoch_work), 200);
    char *embedding =
        size > 0 ? text_format("embedding=%g bins=%g", size, menu->features > 150 ? 8 : shape.bins)
                 : mem_string("");
    if (epochs >= 5) {
        add(menu, label,
            "mlp hidden=%gx%g %s alpha=0 weight_decay=%.1g epochs=%g learning_rate=%g "
            "batch_size=%g average=%g early_stopping=yes patience=%g %s",
            shape.units, shape.units, embedding, batch / (rate * menu->rows * decay_epochs), epochs,
            rate, batch, epochs < 30 ? 0.5 : 2,
            menu->rows > 50000 ? ceil(shape.patience / 2) : shape.patience, rest);
    }
    free(embedding);
}

/* Some members leave categories one-hot. Target encoding keeps what rare levels tell, but adds
 * noise where they tell little, and the blend takes whichever is better. */
static void add_plain_members(Menu *menu, Effort effort)
{
    const double cells = menu->rows * menu->features;
    add(menu, menu->timed ? "mean" : "baseline", "baseline"); /* under time, that is a forecast */
    add(menu, "linear", menu->classes ? "logistic" : "bayes");
    if (effort == EFFORT_BEST && menu->classes && cells * menu->outputs <= 2e6) {
        add(menu, "linear, weak penalty", "logistic C=30");
    }
    if (menu->classes && menu->features > 200) {
        add(menu, "linear, strong penalty", "logistic C=0.02");
    }
    if (menu->features <= 200 && cells * menu->outputs <= 2e6 * fmin(menu->allowance, 1)) {
        add(menu, "splines", "%s splines=4 encode=onehot",
            menu->classes ? "logistic C=0.1" : "bayes");
    }
    if (effort > EFFORT_QUICK && (effort == EFFORT_BEST || menu->mostly_numbers) &&
        menu->rows >= 50 && menu->rows * cells <= 2e9 * menu->allowance) {
        add(menu, "neighbours", "knn weights=distance");
    }
    if (effort > EFFORT_QUICK && menu->rows <= 25000 && cells <= 2e6) {
        add(menu, "extra trees",
            "forest splitter=random bootstrap=no max_features=0.5 n_estimators=%d",
            effort == EFFORT_BEST ? 30
            : menu->rows > 5000   ? 8
                                  : 15);
    }
}

Recipe recipe_for(const Dataset *data, Effort effort)
{
    Menu menu = menu_for(data, effort);
    add_plain_members(&menu, effort);
    if (effort == EFFORT_QUICK) {
        add_boost(&menu, "boost, random", 12, 0.15, "splitter=random");
        add_network(&menu, "network, embedded", (NetworkShape){32, 2, 32, 4}, "");
    } else if (effort == EFFORT_NORMAL) {
        add_boost(&menu, "boost", 8, 0.08, "max_features=0.3 encode=onehot");
        if (menu.folds > 1) {
            add_boost(&menu, "boost, random", 16, 0.12, "max_features=0.5 splitter=random");
        }
        if (menu.mostly_numbers && menu.rows <= (menu.classes ? 15000 : 2000)) {
            add_network(&menu, "network", (NetworkShape){64, 0, 0, 6},
                        "activation=silu encode=onehot");
        }
        add_network(&menu, "network, embedded", (NetworkShape){64, 4, 48, 8}, "activation=silu");
    } else {
        add_boost(&menu, "boost", 8, 0.04, "max_features=0.3 encode=onehot");
        add_boost(&menu, "boost, random", 16, 0.05, "max_features=0.5 splitter=random");
        add_network(&menu, "network", (NetworkShape){64, 0, 0, 15},
                    "activation=silu encode=onehot");
        add_network(&menu, "network, embedded", (NetworkShape){64, 4, 48, 15}, "activation=silu");
        add_network(&menu, "network, wide", (NetworkShape){128, 4, 24, 10}, "");
    }
    return menu.recipe;
}

void recipe_take_loss(Recipe *recipe, const Spec *from)
{
    if (spec_loss(from).kind == LOSS_SQUARED) {
        return;
    }
    Spec *stack = recipe->stack;
    size_t kept = 0;
    for (size_t m = 0; m < stack->member_count; m++) {
        Spec *member = stack->members[m];
        if (text_equal(member->type->name, "bayes")) {
            Spec *ridge = spec_parse("ridge", &(Error){});
            stack->members[m] = member_spec(member, ridge);
            spec_free(ridge);
            spec_free(member);
            member = stack->members[m];
        }
        if (spec_has_loss(member) || spec_is_baseline(member)) {
            spec_take_loss(member, from);
            recipe->labels[kept] = recipe->labels[m];
            stack->members[kept++] = member;
        } else {
            spec_free(member);
        }
    }
    stack->member_count = kept;
}

Recipe recipe_of(const Spec *stack, Task task)
{
    Recipe recipe = {.stack = spec_copy(stack)};
    MemberSpecs members = stack_member_specs(stack, task);
    for (size_t m = 0; m < members.count; m++) {
        recipe.labels[m] = members.specs[m]->type->name;
        if (stack->member_count == 0) {
            *(Spec **)PUSH(recipe.stack->members, recipe.stack->member_count) =
                spec_copy(members.specs[m]);
        }
    }
    member_specs_free(&members);
    return recipe;
}

Spec *recipe_probe()
{
    return spec_parse(
        "boost n_estimators=100 learning_rate=0.15 max_leaf_nodes=8 early_stopping=yes",
        &(Error){});
}
