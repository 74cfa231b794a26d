#include "core/result.hpp"

#include <algorithm>
#include <array>

namespace orderonce {
namespace {

constexpr auto kCodes = std::to_array<CodeFacts>({
    {Code::invalid_request, "invalid_request", 400, "The request is not valid", "请求无效"},
    {Code::key_missing, "key_missing", 400, "An idempotency key is required", "缺少幂等键"},
    {Code::key_invalid, "key_invalid", 400, "The idempotency key is not valid", "幂等键无效"},
    {Code::token_expired, "token_expired", 400, "The order token has expired", "下单令牌已过期"},
    {Code::unauthorized, "unauthorized", 401, "Credentials are missing or wrong", "未登录或凭据有误"},
    {Code::caller_missing, "caller_missing", 401, "The caller cannot be identified", "无法识别调用方"},
    {Code::forbidden, "forbidden", 403, "This caller may not do that", "没有操作权限"},
    {Code::buyer_blocked, "buyer_blocked", 403, "This account may not place orders", "该账号已被限制下单"},
    {Code::not_found, "not_found", 404, "Not found", "未找到"},
    {Code::method_not_allowed, "method_not_allowed", 405, "This method is not allowed here", "不支持该请求方法"},
    {Code::timeout, "timeout", 408, "The request arrived too slowly", "请求发送超时"},
    {Code::in_progress, "in_progress", 409, "The first request is still running", "请求正在处理中"},
    {Code::duplicate_order, "duplicate_order", 409, "This has already been ordered", "请勿重复下单"},
    {Code::out_of_stock, "out_of_stock", 409, "Out of stock", "库存不足"},
    {Code::coupon_unavailable, "coupon_unavailable", 409, "The coupon cannot be used", "优惠券不可用"},
    {Code::price_changed, "price_changed", 409, "The price has changed", "价格已变动"},
    {Code::too_many_unpaid, "too_many_unpaid", 409, "Too many unpaid orders", "未支付订单过多"},
    {Code::wrong_state, "wrong_state", 409, "Not possible in the current state", "当前状态不允许该操作"},
    {Code::outcome_unknown, "outcome_unknown", 409, "The outcome is not known", "处理结果未知"},
    {Code::response_too_large, "response_too_large", 409, "Done, but the answer was not kept",
     "已处理，但响应过大未保存"},
    {Code::too_large, "too_large", 413, "The request is too large", "请求过大"},
    {Code::key_reused, "key_reused", 422, "The key was used for another request", "幂等键已用于其他请求"},
    {Code::unknown_product, "unknown_product", 422, "The product is not on sale", "商品不存在或已下架"},
    {Code::rate_limited, "rate_limited", 429, "Too many requests", "请求过于频繁"},
    {Code::internal, "internal", 500, "Internal error", "服务器内部错误"},
    {Code::upstream_unavailable, "upstream_unavailable", 502, "The backend cannot be reached", "无法连接后端服务"},
    {Code::channel_refused, "channel_refused", 502, "The payment channel refused", "支付渠道拒绝了请求"},
    {Code::unavailable, "unavailable", 503, "Temporarily unavailable", "服务暂时不可用"},
});
static_assert(std::ranges::is_sorted(kCodes, {}, &CodeFacts::code) &&
              kCodes.size() == static_cast<std::size_t>(Code::unavailable) + 1);

}  // namespace

const CodeFacts& facts_of(Code code) { return kCodes.at(static_cast<std::size_t>(code)); }

}  // namespace orderonce
