/* The queue of samples that await their time. */
#include "kernel/run/forecast.h"

static epi_forecast *forecast_at(const epi_run *run, int i) {
    return epi_list_at(&run->forecasts, i);
}

void epi_forecast_add(epi_run *run, epi_forecast sample) {
    int place = epi_list_count(&run->forecasts);
    while (place && forecast_at(run, place - 1)->tag.time > sample.tag.time) place--;
    const epi_shape shape = EPI_SHAPE(epi_forecast, 1, 0);
    *(epi_forecast *)epi_list_insert(&run->cx, &run->forecasts, shape, place) = sample;
}

void epi_forecast_release(epi_run *run, epi_time until) {
    while (epi_list_count(&run->forecasts) && forecast_at(run, 0)->tag.time <= until) {
        const epi_forecast *sample = epi_list_shift(&run->forecasts);
        const epi_observer *observer = &run->observer;
        if (sample->tag.microstep == EPI_FORECAST_AREA && observer->area)
            observer->area(observer->user, sample->signal, sample->value.real);
        if (sample->tag.microstep != EPI_FORECAST_AREA && observer->record)
            observer->record(observer->user, sample->signal, sample->tag, sample->value);
    }
}

void epi_forecast_withdraw(epi_run *run, int maker, epi_time from) {
    for (int i = epi_list_count(&run->forecasts); i-- > 0 && forecast_at(run, i)->tag.time >= from;)
        if (forecast_at(run, i)->maker == maker) epi_list_remove(&run->forecasts, i);
}
