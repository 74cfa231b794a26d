#pragma once

#include "gateway/answers.hpp"
#include "gateway/callers.hpp"
#include "gateway/keeper.hpp"
#include "gateway/observations.hpp"
#include "gateway/turns.hpp"
#include "gateway/upstream.hpp"

namespace orderonce::gateway {

// The proxy: it guards the writes that have a route or a key, and passes everything else through.
class Gateway {
 public:
  // The settings must name the upstream and the caller. Adds the operator's routes and the jobs. Throws `Fatal`.
  Gateway(const GatewaySettings& given, const Secret& jwt_secret, const MasterKey& master, guard::Api& api,
          store::Jobs& jobs);

  Task<> serve(http::Exchange& exchange);
  // Writes what is still in memory, once the listeners and jobs have stopped.
  Task<Result<bool>> finish();

  // The status of `outcome_unknown` for the request itself, as against its repeats.
  static constexpr int kUnanswered = 504;
  Task<> refuse(http::Exchange& exchange, const Error& error, std::optional<int> status = {}) const;
  Task<Result<void>> pass_through(http::Exchange& exchange);

  const GatewaySettings& settings;
  const guard::Guard& guard;
  Callers callers;
  Upstream upstream;
  Answers answers;
  Keeper keeper;
  Turns turns;
  Observations observations;
  metrics::Counter& guarded_forwards;

 private:
  Task<Result<void>> dispatch(http::Exchange& exchange);
  Task<Result<void>> issue_token(http::Exchange& exchange);

  std::vector<metrics::Histogram*> latencies_;  // for each route
};

// Serves a request on a route. After an error nothing has been sent to the client.
Task<Result<void>> serve_guarded(Gateway& gateway, const Route& route, std::span<const std::string> path,
                                 http::Exchange& exchange);

void add_operator_routes(Gateway& gateway, guard::Api& api);

}  // namespace orderonce::gateway
