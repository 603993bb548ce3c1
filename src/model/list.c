/* Every kind of model, in the order that panes and help show them. */
#include "base/suggest.h"
#include "model/type.h"

#include <strings.h>

#define EACH_MODEL(X)                                                                              \
    X(baseline)                                                                                    \
    X(linear)                                                                                      \
    X(ridge)                                                                                       \
    X(lasso)                                                                                       \
    X(elasticnet)                                                                                  \
    X(subset)                                                                                      \
    X(bayes)                                                                                       \
    X(logistic)                                                                                    \
    X(knn)                                                                                         \
    X(svm)                                                                                         \
    X(tree)                                                                                        \
    X(bagging)                                                                                     \
    X(forest)                                                                                      \
    X(boost)                                                                                       \
    X(mlp)                                                                                         \
    X(vote)

#define DECLARE(name) extern const ModelType name##_model;
EACH_MODEL(DECLARE)

#define ADDRESS(name) &name##_model,
const ModelType *const model_types[] = {EACH_MODEL(ADDRESS) NULL};

const ModelType *model_type_find(const char *name, Error *error)
{
    for (size_t i = 0; model_types[i]; i++) {
        if (strcasecmp(model_types[i]->name, name) == 0) {
            return model_types[i];
        }
    }
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; model_types[i]; i++) {
        suggest_offer(&suggestion, model_types[i]->name);
    }
    suggest_error(&suggestion, "model", "`help models` lists them", error);
    return NULL;
}

bool model_type_suits(const ModelType *type, Task task)
{
    return task == TASK_REGRESSION ? type->regression : type->classification;
}

Spec *spec_baseline(void)
{
    return spec_new(&baseline_model);
}

bool spec_is_baseline(const Spec *spec)
{
    return spec->type == &baseline_model;
}
