/* Preprocessing, knn, svm and vote against scikit-learn 1.9.1. Each value is the mean of
 * cross_val_score for the same pipeline, over a shuffled 5-fold split with random_state=0. */
#include "support/toy.h"

#include "model/svm/problem.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const char *sample, *target, *spec, *metric;
    double score;
} Reference;

static void expect_scores(const Reference *references, size_t count, double tolerance)
{
    for (const Reference *it = references; it < references + count; it++) {
        Session *session = session_new();
        session_run(session, "load sample:%s; target %s; model %s; kfold", it->sample, it->target,
                    it->spec);
        char *path = text_format("metrics/%s/test", it->metric);
        assert_near(session_number(session, path), it->score, tolerance);
        free(path);
        session_free(session);
    }
}

static void preprocessing_agrees(void **state)
{
    (void)state;
    static const Reference references[] = {
        {"penguins", "body_mass_g", "ridge", "r2", 0.860130315348},
        {"penguins", "body_mass_g", "ridge degree=3 scale=minmax", "r2", 0.860918288464},
        {"penguins", "body_mass_g", "ridge pca=3", "r2", 0.657981529989},
        {"penguins", "body_mass_g", "ridge select=4", "r2", 0.767699224554},
        {"diabetes", "progression", "ridge scale=none alpha=100", "r2", 0.465172308514},
        {"diabetes", "progression", "ridge degree=2 select=20 pca=6", "r2", 0.454743811940},
        {"breast-cancer", "diagnosis", "knn select=4", "auc", 0.977435814283},
        {"breast-cancer", "diagnosis", "knn degree=2 pca=5", "auc", 0.976900355622},
    };
    expect_scores(references, COUNT_OF(references), 1e-9);
}

static void knn_agrees(void **state)
{
    (void)state;
    static const Reference references[] = {
        {"diabetes", "progression", "knn n_neighbors=12", "r2", 0.448492871046},
        {"diabetes", "progression", "knn weights=distance scale=none", "r2", 0.218775243313},
        {"penguins", "species", "knn impute=mean weights=distance n_neighbors=30", "brier",
         0.032882085553},
    };
    expect_scores(references, COUNT_OF(references), 1e-9);
}

static void svm_agrees(void **state)
{
    (void)state;
    static const Reference regressions[] = {
        {"diabetes", "progression", "svm", "r2", 0.455980705474},
        {"diabetes", "progression", "svm kernel=linear C=0.1 epsilon=0.5", "r2", 0.485368044272},
    };
    expect_scores(regressions, COUNT_OF(regressions), 3e-4); /* libsvm stops at 1e-3 */
    static const Reference classes[] = {
        {"breast-cancer", "diagnosis", "svm C=0.1", "auc", 0.988732134409},
        {"breast-cancer", "diagnosis", "svm scale=none", "auc", 0.973079735952},
        {"penguins", "species", "svm gamma=2", "accuracy", 0.933205456095},
    };
    expect_scores(classes, COUNT_OF(classes), 1e-9);
}

/* Past MOST_TABLE_ROWS libsvm computes the kernel itself. */
static void svm_is_the_same_with_either_kernel(void **state)
{
    (void)state;
    enum { DISTINCT = MOST_TABLE_ROWS / 3 + 1, ROWS = 3 * DISTINCT };
    Toy toy = toy_new((ToyShape){.rows = ROWS, .numbers = 3, .classes = 3, .noise = 0.3});
    uint32_t counts[DISTINCT];
    for (size_t row = ROWS; row-- > 0;) {
        for (size_t c = 0; c < 3; c++) {
            toy.values[c][row] = toy.values[c][row / 3];
        }
        toy.target[row] = toy.target[row / 3];
        counts[row / 3] = 3;
    }
    Row firsts[DISTINCT];
    for (Row i = 0; i < DISTINCT; i++) {
        firsts[i] = 3 * i;
    }
    Spec *spec = toy_spec("svm");
    const Sample samples[] = {{.size = ROWS}, {firsts, counts, DISTINCT}};
    double *scores[2];
    for (size_t way = 0; way < 2; way++) {
        Pipeline *model = toy_fit((const Spec *[]){spec}, 1, (FitRequest){&toy.data, samples[way]});
        scores[way] = toy_predict(model, &toy.data, NULL);
        pipeline_free(model);
    }
    size_t different = 0;
    for (size_t i = 0; i < (size_t)ROWS * 3; i++) {
        different += fabs(scores[0][i] - scores[1][i]) > 0.01;
    }
    assert_in_range(different, 0, 12); /* a row right on a boundary may go either way */
    free(scores[0]);
    free(scores[1]);
    spec_free(spec);
    toy_free(&toy);
}

static void vote_agrees(void **state)
{
    (void)state;
    static const Reference references[] = {
        {"diabetes", "progression", "vote ridge knn weights=3,1", "r2", 0.493365302375},
        {"breast-cancer", "diagnosis", "vote (knn n_neighbors=1) (svm C=0.1) (knn n_neighbors=51)",
         "accuracy", 0.950815090824},
        {"breast-cancer", "diagnosis",
         "vote knn (knn n_neighbors=51) voting=soft weights=1,2 pca=3", "auc", 0.986969296399},
    };
    expect_scores(references, COUNT_OF(references), 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(preprocessing_agrees),
        cmocka_unit_test(knn_agrees),
        cmocka_unit_test(svm_agrees),
        cmocka_unit_test(svm_is_the_same_with_either_kernel),
        cmocka_unit_test(vote_agrees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
