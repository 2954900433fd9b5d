/* Golub and Welsch's way: QR steps with Wilkinson's shift, whose rotations are applied only to the
 * eigenvectors' first row. LAPACK has no routine that takes less than cubic time for that. */
#include "algorithms/quadrature.h"

#include <float.h>
#include <math.h>

static bool is_negligible(const double *diagonal, const double *beside, int64_t at) {
    return fabs(beside[at]) <= DBL_EPSILON / 2 * (fabs(diagonal[at]) + fabs(diagonal[at + 1]));
}

/* Chases a bulge from the top of an unreduced block to its bottom. */
static void sweep(double *diagonal, double *beside, double *row, int64_t top, int64_t bottom) {
    double half_gap = (diagonal[bottom - 1] - diagonal[bottom]) / 2;
    double last = beside[bottom - 1];
    double shift =
        diagonal[bottom] - last / (half_gap + copysign(hypot(half_gap, last), half_gap)) * last;
    double kept = diagonal[top] - shift;
    double bulge = beside[top];
    for (int64_t i = top; i < bottom; i++) {
        double length = sqrt(kept * kept + bulge * bulge);
        double cosine = length > 0 ? kept / length : 1;
        double sine = length > 0 ? bulge / length : 0;
        if (i > top)
            beside[i - 1] = length;
        double mixed = sine * (diagonal[i + 1] - diagonal[i]) + 2 * cosine * beside[i];
        diagonal[i] += sine * mixed;
        diagonal[i + 1] -= sine * mixed;
        kept = beside[i] = cosine * mixed - beside[i];
        if (i + 1 < bottom) {
            bulge = sine * beside[i + 1];
            beside[i + 1] *= cosine;
        }
        double first = row[i];
        row[i] = cosine * first + sine * row[i + 1];
        row[i + 1] = cosine * row[i + 1] - sine * first;
    }
}

bool find_gauss_rule(int64_t order, double *nodes, double *beside, double *weights) {
    enum { SWEEPS_FOR_EACH_NODE = 30 };
    for (int64_t i = 0; i < order; i++)
        weights[i] = i == 0;
    int64_t sweeps = 0;
    for (int64_t bottom = order - 1; bottom > 0;) {
        int64_t top = bottom;
        while (top > 0 && !is_negligible(nodes, beside, top - 1))
            top--;
        if (top > 0)
            beside[top - 1] = 0;
        if (top == bottom)
            bottom--;
        else if (sweeps++ < SWEEPS_FOR_EACH_NODE * order)
            sweep(nodes, beside, weights, top, bottom);
        else
            return false;
    }
    for (int64_t i = 0; i < order; i++) {
        double node = nodes[i];
        double weight = weights[i] * weights[i];
        int64_t at = i;
        for (; at > 0 && nodes[at - 1] > node; at--) {
            nodes[at] = nodes[at - 1];
            weights[at] = weights[at - 1];
        }
        nodes[at] = node;
        weights[at] = weight;
    }
    return true;
}
