/* The settings were chosen on the tables that tests/bench/arena_tables.R does not mark as unseen.
 */
#include "pipeline/ensemble/recipe.h"

#include "pipeline/ensemble/stack.h"

#include <math.h>
#include <stdarg.h>

typedef struct {
    Recipe recipe;
    double rows;
} Menu;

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

static void add_boost(Menu *menu, const char *label, const char *trees)
{
    add(menu, label,
        "boost n_estimators=2000 min_samples_leaf=3 path_smooth=20 max_features=0.5 "
        "early_stopping=yes patience=30 %s",
        trees);
}

/* Weight decay forgets in about this many epochs, whatever the size of the table. */
static const double decay_epochs = 25;

static void add_network(Menu *menu, const char *label, const char *layers)
{
    const double rate = 0.01;
    const double batch = exp2(fmin(fmax(round(log2(menu->rows) / 2), 5), 9));
    add(menu, label,
        "mlp %s alpha=0 weight_decay=%.1g epochs=200 learning_rate=%g batch_size=%g average=2 "
        "early_stopping=yes",
        layers, batch / (rate * menu->rows * decay_epochs), rate, batch);
}

Recipe recipe_for(const Dataset *data, Effort effort)
{
    enum { MANY_ROWS = 100000 };
    Menu menu = {.rows = (double)data->rows};
    menu.recipe.stack = spec_parse(data->rows > MANY_ROWS ? "stack folds=1" : "stack", &(Error){});
    add(&menu, "baseline", "baseline");
    add(&menu, "linear", data->class_count > 0 ? "logistic C=0.3" : "bayes");
    add_boost(&menu, "boost, random", "max_leaf_nodes=16 splitter=random");
    if (effort >= EFFORT_NORMAL) {
        add_boost(&menu, "boost", "max_leaf_nodes=8");
        add_network(&menu, "network, embedded", "activation=silu embedding=4 bins=48");
    }
    if (effort == EFFORT_BEST) {
        add_network(&menu, "network", "activation=silu");
    }
    return menu.recipe;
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
