#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>

#include <map>
#include <string>
#include <vector>

// The process's metrics. Asking again for a name and labels gives the same one, but takes a lock: keep the reference.
// Labels come from fixed sets, never from a request.
namespace orderonce::metrics {

using Labels = std::map<std::string, std::string>;
using prometheus::Counter;
using prometheus::Gauge;
using prometheus::Histogram;

Counter& counter(const std::string& name, const std::string& help, const Labels& labels = {});
Gauge& gauge(const std::string& name, const std::string& help, const Labels& labels = {});
Histogram& histogram(const std::string& name, const std::string& help, const std::vector<double>& bounds,
                     const Labels& labels = {});
// A histogram of times from half a millisecond to ten seconds.
Histogram& latency(const std::string& name, const std::string& help, const Labels& labels = {});

// In Prometheus's text format.
std::string render();

}  // namespace orderonce::metrics
