/* From a row's class scores to its class, and to a set of classes. */
#pragma once

#include "data/dataset.h"

/* One fit's rules. {0} takes the class with the highest score, and gives no sets. */
typedef struct {
    bool has_threshold, has_sets;
    bool for_cost_alone; /* there is no threshold, but `cost` is as if there were */
    size_t positive;
    double threshold;    /* the positive class of two is taken from this score of it upwards */
    double least_in_set; /* a set has the classes that score this much, and the highest */
} Decision;

static inline size_t decision_class(const Decision *decision, const double *scores,
                                    size_t class_count)
{
    if (decision->has_threshold) {
        return decision->positive ^ (scores[decision->positive] < decision->threshold);
    }
    return predicted_class(scores, class_count);
}

static inline bool decision_includes(const Decision *decision, const double *scores,
                                     size_t likeliest, size_t class)
{
    return scores[class] >= decision->least_in_set || class == likeliest;
}

/* Appends the names of a row's set, in their order and joined by |. */
void decision_write_set(const Decision *decision, const double *scores, const Dataset *data,
                        Text *text);

/* What one fit made of some rows. */
typedef struct {
    const double *scores;     /* [row][dataset_width()] */
    const double *low, *high; /* [row], or NULL */
    Decision decision;
} Predicted;
