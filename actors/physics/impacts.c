/* Laws of impact for bodies on a line. */
#include "actors/physics/impacts.h"

void epi_chain_strike(const epi_chain *chain, int contact, double restitution) {
    const double left = chain->masses[contact], right = chain->masses[contact + 1];
    const double reduced_mass = left * (right / (left + right));
    chain->contacts[contact].impulse =
        (1 + restitution) * reduced_mass * epi_closing_speed(chain, contact);
}

/* Neighbours that end with one velocity. */
typedef struct {
    int first, last;
    double mass, velocity;
} cluster;

static cluster joined(cluster left, cluster right) {
    const double mass = left.mass + right.mass;
    const double velocity = left.velocity + right.mass / mass * (right.velocity - left.velocity);
    return (cluster){left.first, right.last, mass, velocity};
}

/* Contacts push and never pull, so the velocities become the nearest ones, in kinetic energy, that
 * do not fall from left to right. Pooling adjacent violators finds those in one pass. */
void epi_chain_compress(epi_ctx *cx, const epi_chain *chain) {
    cluster *clusters = EPI_NEW(cx, cluster, chain->count + 1);
    int count = 0;
    for (int body = 0; body <= chain->count; body++) {
        cluster c = {body, body, chain->masses[body], chain->velocities[body]};
        while (count && chain->contacts[c.first - 1].touching &&
               clusters[count - 1].velocity > c.velocity)
            c = joined(clusters[--count], c);
        clusters[count++] = c;
    }
    for (const cluster *c = clusters; c < clusters + count; c++) {
        double passed = 0;
        for (int body = c->first; body < c->last; body++) {
            passed += chain->masses[body] * (chain->velocities[body] - c->velocity);
            chain->contacts[body].impulse = passed;
        }
    }
}
