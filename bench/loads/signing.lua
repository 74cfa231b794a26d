-- Logins and payment notices as their senders sign them, through OpenSSL.
local ffi = require("ffi")
local post = require("common").post
ffi.cdef([[
  const void *EVP_sha256(void);
  const void *EVP_aes_256_gcm(void);
  unsigned char *HMAC(const void *, const char *, int, const char *, size_t, char *, unsigned int *);
  int EVP_EncodeBlock(char *, const char *, int);
  void *BIO_new_file(const char *, const char *);
  void *PEM_read_bio_PrivateKey(void *, void *, void *, void *);
  void *EVP_MD_CTX_new(void);
  void EVP_MD_CTX_free(void *);
  int EVP_DigestSignInit(void *, void *, const void *, void *, void *);
  int EVP_DigestSign(void *, char *, size_t *, const char *, size_t);
  void *EVP_CIPHER_CTX_new(void);
  void EVP_CIPHER_CTX_free(void *);
  int EVP_EncryptInit(void *, const void *, const char *, const char *);
  int EVP_EncryptUpdate(void *, char *, int *, const char *, int);
  int EVP_EncryptFinal(void *, char *, int *);
  int EVP_CIPHER_CTX_ctrl(void *, int, int, void *);
]])
local crypto = ffi.load("libcrypto.so.3")
local GET_TAG, TAG_SIZE = 0x10, 16
local buffer = ffi.new("char[65536]")
local signing = {}

local function base64(bytes) return ffi.string(buffer, crypto.EVP_EncodeBlock(buffer, bytes, #bytes)) end

local function base64url(bytes) return (base64(bytes):gsub("[+/=]", {["+"] = "-", ["/"] = "_", ["="] = ""})) end

-- These two give a function from a message to its signature.
function signing.by_secret(key)
  return function(message)
    crypto.HMAC(crypto.EVP_sha256(), key, #key, message, #message, buffer, nil)
    return ffi.string(buffer, 32)
  end
end

function signing.by_rsa(key_file)
  local key = crypto.PEM_read_bio_PrivateKey(crypto.BIO_new_file(key_file, "r"), nil, nil, nil)
  return function(message)
    local context, size = crypto.EVP_MD_CTX_new(), ffi.new("size_t[1]", ffi.sizeof(buffer))
    assert(crypto.EVP_DigestSignInit(context, nil, crypto.EVP_sha256(), nil, key) == 1)
    assert(crypto.EVP_DigestSign(context, buffer, size, message, #message) == 1)
    crypto.EVP_MD_CTX_free(context)
    return ffi.string(buffer, size[0])
  end
end

local function sealed(text, key, nonce, associated)
  local context, size = crypto.EVP_CIPHER_CTX_new(), ffi.new("int[1]")
  crypto.EVP_EncryptInit(context, crypto.EVP_aes_256_gcm(), key, nonce)
  crypto.EVP_EncryptUpdate(context, nil, size, associated, #associated)
  crypto.EVP_EncryptUpdate(context, buffer, size, text, #text)
  crypto.EVP_EncryptFinal(context, buffer + #text, size)
  crypto.EVP_CIPHER_CTX_ctrl(context, GET_TAG, TAG_SIZE, buffer + #text)
  crypto.EVP_CIPHER_CTX_free(context)
  return ffi.string(buffer, #text + TAG_SIZE)
end

-- Gives a function from a subject to a JWT of about `size` bytes, which a list of scopes makes up.
function signing.logins(algorithm, sign, size)
  local function login(start, subject)
    local signed = start .. base64url(string.format('"sub":"%s","exp":%d}', subject, os.time() + 3600))
    return signed .. "." .. base64url(sign(signed))
  end
  local function start_with(scopes)
    local claims = '{"scope":[' .. string.rep('"orders:write",', scopes) .. '"openid"],'
    -- Whole groups of base64, so that this part is encoded only once.
    return base64url('{"alg":"' .. algorithm .. '","typ":"JWT"}') .. "."
      .. base64url(claims .. string.rep(" ", -#claims % 3))
  end
  local start = start_with(math.max(0, math.floor((size - #login(start_with(0), "u1234567890-12345678")) / 20)))
  return function(subject) return login(start, subject) end
end

-- Each of these gives a function from an order's number to the request that reports its payment.
function signing.signed(key)
  local sign = signing.by_secret(key)
  return function(order_no, amount)
    local body = string.format('{"type":"payment.succeeded","data":{"order_no":"%s","transaction_id":"tx-%s",'
      .. '"amount":%d,"currency":"CNY"}}', order_no, order_no, amount)
    local id, time = "msg_" .. order_no, os.time()
    return post("/v1/callbacks/signed", string.format("webhook-id: %s\r\nwebhook-timestamp: %d\r\n"
      .. "webhook-signature: v1,%s\r\n", id, time, base64(sign(id .. "." .. time .. "." .. body))), body)
  end
end

local function digits() return string.format("%09d%09d", math.random(0, 999999999), math.random(0, 999999999)) end

-- The ids and the API key are those of bench/wide/channels.sh.
function signing.wechat(key_file)
  local sign = signing.by_rsa(key_file)
  return function(order_no, amount)
    local nonce, time = digits():sub(1, 12), os.time()
    local trade = string.format('{"mchid":"1230000109","appid":"wxd678efh567hg6787","out_trade_no":"%s",'
      .. '"transaction_id":"4200002027%s","trade_type":"NATIVE","trade_state":"SUCCESS","trade_state_desc":"支付成功",'
      .. '"bank_type":"OTHERS","attach":"","success_time":"2027-01-02T10:34:56+08:00","payer":{"openid":"o%s"},'
      .. '"amount":{"total":%d,"payer_total":%d,"currency":"CNY","payer_currency":"CNY"}}',
      order_no, digits(), digits(), amount, amount)
    local body = string.format('{"id":"%s","create_time":"2027-01-02T10:34:56+08:00",'
      .. '"resource_type":"encrypt-resource",'
      .. '"event_type":"TRANSACTION.SUCCESS","summary":"支付成功","resource":{"original_type":"transaction",'
      .. '"algorithm":"AEAD_AES_256_GCM","ciphertext":"%s","associated_data":"transaction","nonce":"%s"}}',
      digits(), base64(sealed(trade, "bench-only-key-of-thirty-2-bytes", nonce, "transaction")), nonce)
    return post("/v1/callbacks/wechat", string.format("Wechatpay-Serial: PUB_KEY_ID_01\r\nWechatpay-Timestamp: %d\r\n"
      .. "Wechatpay-Nonce: %s\r\nWechatpay-Signature: %s\r\n",
      time, nonce, base64(sign(time .. "\n" .. nonce .. "\n" .. body .. "\n"))), body)
  end
end

function signing.alipay(key_file)
  local sign = signing.by_rsa(key_file)
  local function escaped(text)
    return (text:gsub("[^%w_.=&-]", function(byte) return string.format("%%%02X", byte:byte()) end))
  end
  return function(order_no, amount)
    local yuan, time = string.format("%.2f", amount / 100), "2027-01-02 10:34:56"
    -- In the order of their names, as they are signed.
    local form = table.concat({
      "app_id=2021000122671234", "auth_app_id=2021000122671234", "buyer_id=2088" .. digits():sub(1, 12),
      "buyer_pay_amount=" .. yuan, "charset=utf-8",
      'fund_bill_list=[{"amount":"' .. yuan .. '","fundChannel":"ALIPAYACCOUNT"}]', "gmt_create=" .. time,
      "gmt_payment=" .. time, "invoice_amount=" .. yuan, "notify_id=" .. digits(), "notify_time=" .. time,
      "notify_type=trade_status_sync", "out_trade_no=" .. order_no, "point_amount=0.00", "receipt_amount=" .. yuan,
      "seller_id=2088102177846880", "subject=游戏点卡", "total_amount=" .. yuan, "trade_no=2027010222" .. digits(),
      "trade_status=TRADE_SUCCESS", "version=1.0",
    }, "&")
    local signature = escaped(base64(sign(form))):gsub("=", "%%3D")
    return post("/v1/callbacks/alipay", "", escaped(form) .. "&sign_type=RSA2&sign=" .. signature,
      "application/x-www-form-urlencoded; charset=utf-8")
  end
end

return signing
