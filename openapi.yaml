openapi: 3.1.0
info:
  title: orderonce
  version: "1"
  summary: One purchase gives one order, one payment and one delivery.
  description: |
    Money is an integer of minor units (fen). Times are RFC 3339 in UTC. Ids are strings.

    Every write that lists `Idempotency-Key` may be repeated with the same key: a repeat of a successful request gets
    the same status and body bytes, with `Idempotent-Replayed: true`. A refusal does not use up the key. After
    `unavailable`, `in_progress` or a lost answer, send the same key again.

    A JSON body may have 1 MiB, and an unknown member in it is `invalid_request`. Replies may gain members.
  license: { name: Apache-2.0, identifier: Apache-2.0 }
servers:
  - { url: "http://127.0.0.1:8080", description: "The public listener: /v1" }
  - { url: "http://127.0.0.1:8081", description: "The admin listener: every route" }
# Operations that name no security of their own are the operator's, on the admin listener.
security: [{ operator: [] }]
tags:
  - { name: Orders }
  - { name: Checkout }
  - { name: Payments }
  - { name: Fulfilment }
  - { name: Catalogue }
  - { name: Card keys }
  - { name: Risk }
  - { name: Events }
  - { name: Console }
  - { name: Operations }

paths:
  /v1/guests:
    post:
      tags: [Orders]
      operationId: welcomeGuest
      summary: Become a guest, in a shop with checkout.guests
      description: Sets the guest cookie. A caller who has it already stays the same guest.
      security: []
      responses:
        "201":
          description: The guest
          headers: { Set-Cookie: { required: true, schema: { type: string } } }
          content: { application/json: { schema: { $ref: "#/components/schemas/Guest" } } }
        default: &problem { $ref: "#/components/responses/Problem" }
  /v1/tokens:
    post:
      tags: [Orders]
      operationId: issueToken
      summary: Get a token for one purchase, to send as its key
      security: &buyers [{ buyer: [] }, { guest: [] }, { merchant: [] }, { operator: [] }]
      parameters: [&user { $ref: "#/components/parameters/UserId" }]
      responses:
        "201":
          description: The token
          content: { application/json: { schema: { $ref: "#/components/schemas/Token" } } }
        default: *problem
  /v1/orders:
    post:
      tags: [Orders]
      operationId: placeOrder
      summary: Place an order
      description: |
        The server sets the prices. An order that costs nothing is paid at once. While the same purchase (buyer,
        provider and set of SKUs) is unpaid or recent, a new key gets `duplicate_order`. The other refusals are
        `buyer_blocked`, `unknown_product`, `out_of_stock`, `coupon_unavailable`, `price_changed` and `too_many_unpaid`.
      security: *buyers
      parameters: [*user, &requiredKey { $ref: "#/components/parameters/RequiredKey" }]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/NewOrder" } } }
      responses: { "201": &order { $ref: "#/components/responses/Order" }, default: *problem }
    get:
      tags: [Orders]
      operationId: listOrders
      summary: List orders, newest first, without card keys
      security: *buyers
      parameters:
        - *user
        - { name: request_no, in: query, description: The key that made the order, schema: { type: string } }
        - { name: status, in: query, schema: { $ref: "#/components/schemas/OrderStatus" } }
        - { name: user_id, in: query, description: For a merchant that sends no X-User-Id, schema: { type: string } }
        - &limit { $ref: "#/components/parameters/Limit" }
        - &cursor { $ref: "#/components/parameters/Cursor" }
      responses:
        "200":
          description: A page of orders
          content: { application/json: { schema: { $ref: "#/components/schemas/OrderPage" } } }
        default: *problem
  /v1/orders/{order_no}:
    get:
      tags: [Orders]
      operationId: getOrder
      summary: Read an order with its card keys, payments and refunds
      security: *buyers
      parameters: [&orderNo { $ref: "#/components/parameters/OrderNo" }, *user]
      responses:
        "200":
          description: The order as it is now
          content: { application/json: { schema: { $ref: "#/components/schemas/OrderInFull" } } }
        default: *problem
  /v1/orders/{order_no}/cancel:
    post:
      tags: [Orders]
      operationId: cancelOrder
      summary: Cancel a pending order, returning its stock and coupon
      security: *buyers
      parameters: [*orderNo, *user, &key { $ref: "#/components/parameters/Key" }]
      responses: { "200": *order, default: *problem }
  /v1/orders/{order_no}/complete:
    post:
      tags: [Orders]
      operationId: completeOrder
      summary: Report an order as fulfilled
      security: &merchants [{ merchant: [] }, { operator: [] }]
      parameters: [*orderNo, *user, *key]
      requestBody:
        content: { application/json: { schema: { type: object, properties: { provider_id: { type: string } } } } }
      responses: { "200": *order, default: *problem }

  /v1/orders/{order_no}/fail:
    post:
      tags: [Fulfilment]
      operationId: reportFailure
      summary: Report that a paid order cannot be fulfilled, which refunds it
      security: *merchants
      parameters: [*orderNo, *user, *key]
      requestBody:
        content:
          application/json: { schema: { type: object, properties: { restock: { type: boolean, default: true } } } }
      responses: { "200": *order, default: *problem }
  /v1/orders/{order_no}/accept:
    post:
      tags: [Fulfilment]
      operationId: acceptBooking
      summary: Accept a paid booking for one provider
      security: *merchants
      parameters: [*orderNo, *user, *key]
      requestBody: &byProvider
        required: true
        content:
          application/json:
            schema: { type: object, required: [provider_id], properties: { provider_id: { type: string } } }
      responses: { "200": *order, default: *problem }
  /v1/orders/{order_no}/decline:
    post:
      tags: [Fulfilment]
      operationId: declineBooking
      summary: Decline a booking for its provider
      security: *merchants
      parameters: [*orderNo, *user, *key]
      requestBody: *byProvider
      responses: { "200": *order, default: *problem }
  /admin/v1/orders/{order_no}/reassign:
    post:
      tags: [Fulfilment]
      operationId: reassignBooking
      summary: Give a booking to another provider
      parameters: [*orderNo, *key]
      requestBody: *byProvider
      responses: { "200": *order, default: *problem }
  /admin/v1/providers:
    get:
      tags: [Fulfilment]
      operationId: listProviders
      summary: List the providers who have a ledger, by id
      parameters: [*limit, *cursor]
      responses:
        "200":
          description: A page of providers
          content: { application/json: { schema: { $ref: "#/components/schemas/ProviderPage" } } }
        default: *problem
  /admin/v1/providers/{id}/ledger:
    get:
      tags: [Fulfilment]
      operationId: getLedger
      summary: Read a provider's balance and entries, newest first
      parameters: [&id { name: id, in: path, required: true, schema: { type: string } }, *limit, *cursor]
      responses:
        "200":
          description: The balance and a page of entries
          content: { application/json: { schema: { $ref: "#/components/schemas/Ledger" } } }
        default: *problem
  /admin/v1/providers/{id}/statement:
    get:
      tags: [Fulfilment]
      operationId: getStatement
      summary: Download a provider's entries, oldest first, with a running balance
      parameters: [*id, { name: from, in: query, schema: { type: string } }, { name: to, in: query, schema: { type: string } }]
      responses:
        "200": { description: The statement, content: { text/csv: { schema: { type: string } } } }
        default: *problem
  /admin/v1/orders/{order_no}/replace-key:
    post:
      tags: [Card keys]
      operationId: replaceKey
      summary: Replace a delivered card key that does not work
      parameters: [*orderNo, *key]
      requestBody:
        required: true
        content: { application/json: { schema: { type: object, required: [key], properties: { key: { type: string } } } } }
      responses:
        "200":
          description: The replacement; the new key is read from the order
          content: { application/json: { schema: { $ref: "#/components/schemas/KeyReplacement" } } }
        default: *problem

  /v1/orders/{order_no}/payments:
    post:
      tags: [Payments]
      operationId: startPayment
      summary: Learn how to pay an order; asking again gives the open attempt
      security: *buyers
      parameters: [*orderNo, *user, *key]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/NewAttempt" } } }
      responses:
        "201":
          description: How to pay
          content: { application/json: { schema: { $ref: "#/components/schemas/HowToPay" } } }
        default: *problem
    get:
      tags: [Payments]
      operationId: listAttempts
      summary: List an order's payment attempts
      security: *buyers
      parameters: [*orderNo, *user]
      responses:
        "200":
          description: The attempts
          content: { application/json: { schema: { $ref: "#/components/schemas/AttemptList" } } }
        default: *problem
  /v1/orders/{order_no}/refunds:
    post:
      tags: [Payments]
      operationId: requestRefund
      summary: Refund some or all of a paid order
      description: More than is left, with pending refunds counted, is `wrong_state`.
      security: *merchants
      parameters: [*orderNo, *user, *requiredKey]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/NewRefund" } } }
      responses:
        "201":
          description: The refund
          content: { application/json: { schema: { $ref: "#/components/schemas/Refund" } } }
        default: *problem
  /v1/callbacks/{channel}:
    post:
      tags: [Payments]
      operationId: receiveNotice
      summary: Report a payment, or the outcome of a refund
      description: |
        The channel's signature alone authenticates it. The channel `signed` is signed as Standard Webhooks, with a
        timestamp within five minutes. Send a notice again, under the same `webhook-id`, until it gets 200.
      security: []
      parameters:
        - { name: channel, in: path, required: true, schema: { type: string, examples: [signed] } }
        - { name: webhook-id, in: header, schema: { type: string } }
        - { name: webhook-timestamp, in: header, description: Unix seconds, schema: { type: integer } }
        - { name: webhook-signature, in: header, schema: { type: string } }
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/SignedNotice" } } }
      responses: { "200": &noticeResult { $ref: "#/components/responses/NoticeResult" }, default: *problem }
  /v1/demo/cashier/{order_no}:
    post:
      tags: [Payments]
      operationId: payForPractice
      summary: Pay an order with no money; only `orderonce demo` has this route
      security: *buyers
      parameters: [*orderNo, *user]
      responses: { "200": *noticeResult, default: *problem }
  /v1/demo/orders/{order_no}/interceptions:
    get:
      tags: [Checkout]
      operationId: listPracticeInterceptions
      summary: Show which layers stopped the repeats of an order; only `orderonce demo` has this route
      security: *buyers
      parameters: [*orderNo, *user]
      responses:
        "200":
          description: Its rows in the risk log
          content: { application/json: { schema: { $ref: "#/components/schemas/LayerCounts" } } }
        default: *problem
  /v1/checkout:
    get:
      tags: [Checkout]
      operationId: describeCheckout
      summary: Say whether the checkout page is open, and how buyers sign in and pay
      security: []
      responses:
        "200":
          description: Only `open`, if it is closed
          content: { application/json: { schema: { $ref: "#/components/schemas/Checkout" } } }
        default: *problem
  /v1/logins:
    post:
      tags: [Checkout]
      operationId: handOverLogin
      summary: Bring a buyer to the checkout page with their JWT
      description: A form on the origin of `checkout.login_url`, or on one of `checkout.cors_origins`, posts here.
      security: []
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema: { type: string, description: "One field, jwt, of at most 4,000 bytes" }
      responses:
        "303":
          description: To the checkout page, with the JWT in a cookie that the page reads
          headers: { Set-Cookie: { required: true, schema: { type: string } } }
        default: *problem
  /v1/products:
    get:
      tags: [Checkout]
      operationId: listOffers
      summary: List the products that are on sale, by SKU
      security: *buyers
      parameters: [*limit, *cursor]
      responses:
        "200":
          description: A page of them
          content: { application/json: { schema: { $ref: "#/components/schemas/OfferPage" } } }
        default: *problem
  /v1/products/{sku}:
    get:
      tags: [Checkout]
      operationId: getOffer
      summary: Read a product that is on sale
      security: *buyers
      parameters: [{ $ref: "#/components/parameters/Sku" }]
      responses:
        "200":
          description: The product, as buyers see it
          content: { application/json: { schema: { $ref: "#/components/schemas/Offer" } } }
        default: *problem
  /v1/quotes:
    post:
      tags: [Checkout]
      operationId: quoteOrder
      summary: Price an order without placing it
      description: It holds nothing, and is refused over products, stock and coupon as the order would be.
      security: *buyers
      parameters: [*user]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/NewOrder" } } }
      responses:
        "200":
          description: The price
          content: { application/json: { schema: { $ref: "#/components/schemas/Quote" } } }
        default: *problem
  /.orderonce/client.js:
    get:
      tags: [Checkout]
      operationId: getClientGuard
      summary: The client guard, as a script; on the public listener
      security: []
      responses:
        "200": { description: It defines `orderonce`, content: { text/javascript: { schema: { type: string } } } }
        default: *problem
  /admin/v1/cases:
    get:
      tags: [Payments]
      operationId: listCases
      summary: List the money that needs a person, newest first
      parameters: [{ name: state, in: query, schema: { enum: [open, resolved] } }, *limit, *cursor]
      responses:
        "200":
          description: A page of cases
          content: { application/json: { schema: { $ref: "#/components/schemas/CasePage" } } }
        default: *problem
  /admin/v1/cases/{id}/resolve:
    post:
      tags: [Payments]
      operationId: resolveCase
      summary: Settle a case
      parameters: [*id, *key]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Resolution" } } }
      responses:
        "200":
          description: The case
          content: { application/json: { schema: { $ref: "#/components/schemas/Case" } } }
        default: *problem

  /admin/v1/products:
    get:
      tags: [Catalogue]
      operationId: listProducts
      summary: List products by SKU
      parameters: [*limit, *cursor]
      responses:
        "200":
          description: A page of products
          content: { application/json: { schema: { $ref: "#/components/schemas/ProductPage" } } }
        default: *problem
  /admin/v1/products/{sku}:
    put:
      tags: [Catalogue]
      operationId: saveProduct
      summary: Make or change a product
      parameters: [&sku { $ref: "#/components/parameters/Sku" }, *key]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/ProductTerms" } } }
      responses: { "200": &product { $ref: "#/components/responses/Product" }, default: *problem }
    get:
      tags: [Catalogue]
      operationId: getProduct
      summary: Read a product
      parameters: [*sku]
      responses: { "200": *product, default: *problem }
  /admin/v1/products/{sku}/stock:
    post:
      tags: [Catalogue]
      operationId: addStock
      summary: Add units, or with a negative number take free ones away
      parameters: [*sku, *requiredKey]
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, required: [add], properties: { add: { type: integer } } }
      responses: { "200": *product, default: *problem }
  /admin/v1/products/{sku}/withdraw:
    post:
      tags: [Catalogue]
      operationId: withdrawProduct
      summary: Take a product off sale; its open orders can still be paid
      parameters: [*sku, *key]
      responses: { "200": *product, default: *problem }
  /admin/v1/coupons:
    get:
      tags: [Catalogue]
      operationId: listCoupons
      summary: List coupons by code
      parameters: [*limit, *cursor]
      responses:
        "200":
          description: A page of coupons
          content: { application/json: { schema: { $ref: "#/components/schemas/CouponPage" } } }
        default: *problem
  /admin/v1/coupons/{code}:
    put:
      tags: [Catalogue]
      operationId: saveCoupon
      summary: Make or change a coupon; its uses so far still count
      parameters: [&code { $ref: "#/components/parameters/CouponCode" }, *key]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/CouponTerms" } } }
      responses: { "200": &coupon { $ref: "#/components/responses/Coupon" }, default: *problem }
    get:
      tags: [Catalogue]
      operationId: getCoupon
      summary: Read a coupon
      parameters: [*code]
      responses: { "200": *coupon, default: *problem }
  /admin/v1/coupons/{code}/withdraw:
    post:
      tags: [Catalogue]
      operationId: withdrawCoupon
      summary: Stop new orders from using a coupon
      parameters: [*code, *key]
      responses: { "200": *coupon, default: *problem }

  /admin/v1/products/{sku}/keys:
    post:
      tags: [Card keys]
      operationId: importKeys
      summary: Import a file of card keys, all or none
      description: The file is the body, and may have 256 MiB. Keys that the shop has already are skipped and reported. A dry run's reply has a `preview`, also when it refuses the file; it is never stored, and takes no key.
      parameters:
        - *sku
        - *key
        - { name: dry_run, in: query, description: "Report, and change nothing", schema: { type: boolean } }
        - { name: charset, in: query, description: "Of a file with no Unicode signature, such as GBK", schema: { type: string } }
        - { name: column, in: query, description: "For CSV and workbooks: names or numbers from 1, joined into one key", schema: { type: string } }
        - { name: sheet, in: query, description: "A workbook's sheet, by name or number from 1", schema: { type: string } }
        - { name: first_line, in: query, description: Where the keys begin, schema: { type: integer, minimum: 1 } }
      requestBody:
        required: true
        content:
          text/plain: &keyFile { schema: { type: string } }
          text/csv: *keyFile
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: *keyFile
      responses:
        "200":
          description: What was added and skipped
          content: { application/json: { schema: { $ref: "#/components/schemas/ImportReport" } } }
        default: *problem
    get:
      tags: [Card keys]
      operationId: exportKeys
      summary: Export a product's card keys
      parameters:
        - *sku
        - { name: state, in: query, schema: { enum: [unsold, sold], default: unsold } }
        - { name: format, in: query, schema: { enum: [text, csv], default: text } }
      responses:
        "200": { description: "A key a line, or CSV with key, batch_id and order_no", content: { text/plain: *keyFile, text/csv: *keyFile } }
        default: *problem
  /admin/v1/key-batches:
    get:
      tags: [Card keys]
      operationId: listKeyBatches
      summary: List imports, newest first
      parameters: [{ name: sku, in: query, schema: { type: string } }, *limit, *cursor]
      responses:
        "200":
          description: A page of batches
          content: { application/json: { schema: { $ref: "#/components/schemas/KeyBatchPage" } } }
        default: *problem
  /admin/v1/key-batches/{batch_id}/withdraw:
    post:
      tags: [Card keys]
      operationId: withdrawKeyBatch
      summary: Delete the unsold keys of one import
      parameters: [{ name: batch_id, in: path, required: true, schema: { type: string } }, *key]
      responses:
        "200":
          description: The batch
          content: { application/json: { schema: { $ref: "#/components/schemas/KeyBatch" } } }
        default: *problem

  /admin/v1/interceptions:
    get:
      tags: [Risk]
      operationId: listInterceptions
      summary: List requests that were replayed, throttled or refused as repeats, newest first
      parameters: [&ofBuyer { name: user_id, in: query, schema: { type: string } }, *limit, *cursor]
      responses:
        "200":
          description: A page of interceptions
          content: { application/json: { schema: { $ref: "#/components/schemas/InterceptionPage" } } }
        default: *problem
  /admin/v1/alerts:
    get:
      tags: [Risk]
      operationId: listAlerts
      summary: List alerts, newest first
      parameters: [*ofBuyer, *limit, *cursor]
      responses:
        "200":
          description: A page of alerts
          content: { application/json: { schema: { $ref: "#/components/schemas/AlertPage" } } }
        default: *problem
  /admin/v1/buyers/{id}:
    get:
      tags: [Risk]
      operationId: getBuyer
      summary: Read whether a buyer is blocked
      parameters: [*id]
      responses: &buyerStanding
        "200":
          description: How the buyer stands
          content: { application/json: { schema: { $ref: "#/components/schemas/Buyer" } } }
        default: *problem
  /admin/v1/buyers/{id}/block:
    post:
      tags: [Risk]
      operationId: blockBuyer
      summary: Refuse a buyer's new orders; their repeats still replay, and their payments still count
      parameters: [*id, *key]
      requestBody:
        content: { application/json: { schema: { type: object, properties: { note: { type: string, maxLength: 500 } } } } }
      responses: *buyerStanding
  /admin/v1/buyers/{id}/unblock:
    post:
      tags: [Risk]
      operationId: unblockBuyer
      summary: Let a buyer order again
      parameters: [*id, *key]
      responses: *buyerStanding
  /admin/v1/blocked-buyers:
    get:
      tags: [Risk]
      operationId: listBlockedBuyers
      summary: List the blocked buyers by id
      parameters: [*limit, *cursor]
      responses:
        "200":
          description: A page of buyers
          content: { application/json: { schema: { $ref: "#/components/schemas/BuyerPage" } } }
        default: *problem
  /admin/v1/actions:
    get:
      tags: [Risk]
      operationId: listActions
      summary: List the changes that operators made, newest first
      parameters: [{ name: order_no, in: query, schema: { type: string } }, *limit, *cursor]
      responses:
        "200":
          description: A page of actions
          content: { application/json: { schema: { $ref: "#/components/schemas/ActionPage" } } }
        default: *problem

  /admin/v1/events:
    get:
      tags: [Events]
      operationId: listEvents
      summary: List events, newest first, with how each stands with each receiver
      description: A search by order_no may give a short or empty page that still has a next_cursor.
      parameters: [{ name: order_no, in: query, schema: { type: string } }, *limit, *cursor]
      responses:
        "200":
          description: A page of events
          content: { application/json: { schema: { $ref: "#/components/schemas/EventPage" } } }
        default: *problem
  /admin/v1/events/{id}:
    get:
      tags: [Events]
      operationId: getEvent
      summary: Read an event
      parameters: [*id]
      responses:
        "200":
          description: The event
          content: { application/json: { schema: { $ref: "#/components/schemas/EventWithDeliveries" } } }
        default: *problem
  /admin/v1/events/{id}/resend:
    post:
      tags: [Events]
      operationId: resendEvent
      summary: Make an event due now, whether it was sent, failing or discarded
      parameters: [*id, *key]
      requestBody: &oneReceiver
        content:
          application/json:
            schema: { type: object, properties: { receiver: { type: string, description: "Without it, every receiver" } } }
      responses: { "200": &eventChanged { $ref: "#/components/responses/EventChanged" }, default: *problem }
  /admin/v1/events/{id}/discard:
    post:
      tags: [Events]
      operationId: discardEvent
      summary: Stop retrying an event
      parameters: [*id, *key]
      requestBody: *oneReceiver
      responses: { "200": *eventChanged, default: *problem }
  /admin/v1/receivers:
    get:
      tags: [Events]
      operationId: listReceivers
      summary: List the receivers of events, and how they fare
      responses:
        "200":
          description: All of them
          content: { application/json: { schema: { $ref: "#/components/schemas/ReceiverPage" } } }
        default: *problem
  /admin/v1/receivers/{name}/retries:
    get:
      tags: [Events]
      operationId: listRetries
      summary: List the events that a receiver is failing, oldest first
      parameters: [&receiver { name: name, in: path, required: true, schema: { type: string } }, *limit, *cursor]
      responses:
        "200":
          description: A page of retries
          content: { application/json: { schema: { $ref: "#/components/schemas/RetryPage" } } }
        default: *problem
  /admin/v1/receivers/{name}/resend:
    post:
      tags: [Events]
      operationId: resendSince
      summary: Send a receiver every kept event from some time on
      parameters: [*receiver, *key]
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, required: [since], properties: { since: { $ref: "#/components/schemas/Time" } } }
      responses: { "200": &receiverChanged { $ref: "#/components/responses/ReceiverChanged" }, default: *problem }
  /admin/v1/receivers/{name}/forget:
    post:
      tags: [Events]
      operationId: forgetReceiver
      summary: Drop a receiver that has left the settings, with its unsent events
      parameters: [*receiver, *key]
      responses: { "200": *receiverChanged, default: *problem }

  /admin/v1/login:
    post:
      tags: [Console]
      operationId: logIn
      summary: Begin a session of the console
      description: Later requests send the cookie, and the token as X-Console-Token. Neither works alone.
      security: []
      requestBody:
        required: true
        content:
          application/json: { schema: { type: object, required: [admin_key], properties: { admin_key: { type: string } } } }
      responses:
        "201":
          description: The session
          headers: { Set-Cookie: { required: true, schema: { type: string } } }
          content: { application/json: { schema: { $ref: "#/components/schemas/Session" } } }
        default: *problem
  /admin/v1/logout:
    post:
      tags: [Console]
      operationId: logOut
      summary: End the session that sends this, on every node
      responses: { "200": { $ref: "#/components/responses/Ok" }, default: *problem }
  /admin/v1/status:
    get:
      tags: [Console]
      operationId: getStatus
      summary: Read what this node is, and how its database and Redis fare
      responses:
        "200":
          description: The status
          content: { application/json: { schema: { $ref: "#/components/schemas/NodeStatus" } } }
        default: *problem
  /admin/v1/figures:
    get:
      tags: [Console]
      operationId: getFigures
      summary: Count orders, payments and interceptions over time, a few seconds behind
      parameters:
        - { name: from, in: query, required: true, description: On a quarter hour, schema: { type: string } }
        - { name: step, in: query, description: A multiple of 15m, schema: { type: string, default: 1h } }
        - { name: steps, in: query, schema: { type: integer, minimum: 1, maximum: 400, default: 24 } }
      responses:
        "200":
          description: A number for each step in each series
          content: { application/json: { schema: { $ref: "#/components/schemas/Figures" } } }
        default: *problem
  /admin/v1/orders/search:
    post:
      tags: [Console]
      operationId: searchOrders
      summary: Find orders by a number, buyer, key, card key or transaction id
      description: It changes nothing. The text is in the body because it may be a card key.
      requestBody:
        required: true
        content: { application/json: { schema: { type: object, required: [text], properties: { text: { type: string } } } } }
      responses:
        "200":
          description: Up to 20 orders for each way to match
          content: { application/json: { schema: { $ref: "#/components/schemas/Matches" } } }
        default: *problem
  /admin/v1/orders/{order_no}/timeline:
    get:
      tags: [Console]
      operationId: getTimeline
      summary: List all that happened to an order, oldest first
      parameters: [*orderNo]
      responses:
        "200":
          description: Up to 100 entries of each kind
          content: { application/json: { schema: { $ref: "#/components/schemas/Timeline" } } }
        default: *problem

  /healthz:
    get:
      tags: [Operations]
      operationId: checkHealth
      summary: Whether the process runs (admin listener)
      security: []
      responses: { "200": &ok { $ref: "#/components/responses/Ok" }, default: *problem }
  /readyz:
    get:
      tags: [Operations]
      operationId: checkReadiness
      summary: Whether the database answers (admin listener)
      security: []
      responses: { "200": *ok, default: *problem }
  /metrics:
    get:
      tags: [Operations]
      operationId: getMetrics
      summary: Metrics, with no buyer data (admin listener)
      security: []
      responses:
        "200": { description: Prometheus text, content: { text/plain: { schema: { type: string } } } }
        default: *problem
  /openapi.yaml:
    get:
      tags: [Operations]
      operationId: getDescription
      summary: This file
      security: []
      responses:
        "200": { description: OpenAPI 3.1, content: { application/yaml: { schema: { type: string } } } }
        default: *problem

components:
  securitySchemes:
    buyer: { type: http, scheme: bearer, bearerFormat: JWT, description: "Signed with secrets.jwt_secret, with sub and exp" }
    guest: { type: apiKey, in: cookie, name: orderonce_guest }
    merchant: { type: http, scheme: bearer, description: secrets.api_key }
    operator: { type: http, scheme: bearer, description: "secrets.admin_key, on the admin listener" }

  parameters:
    Key:
      name: Idempotency-Key
      in: header
      description: |
        1 to 255 printable ASCII characters, bare or in quotes, scoped to the buyer, method and path. It may travel as
        `X-Idempotency-Key`, `X-Order-Token` or the query parameter `idempotencyKey` instead. Buyers and guests send
        a token from `POST /v1/tokens`.
      schema: { type: string }
    RequiredKey:
      name: Idempotency-Key
      in: header
      required: true
      description: The key, as on other writes. Without one this route answers `key_missing`.
      schema: { type: string }
    UserId:
      name: X-User-Id
      in: header
      description: The buyer that a merchant acts for. Tokens and new orders need one. Ignored from a buyer or guest.
      schema: &name { $ref: "#/components/schemas/Name" }
    OrderNo: { name: order_no, in: path, required: true, schema: { type: string } }
    Sku: { name: sku, in: path, required: true, schema: *name }
    CouponCode: { name: code, in: path, required: true, schema: *name }
    Limit: { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 100 } }
    Cursor: { name: cursor, in: query, description: The next_cursor of the page before, schema: { type: string } }

  responses:
    Problem:
      description: A refusal or failure (RFC 9457). Its title is in Chinese or English, by Accept-Language.
      headers:
        Retry-After: { description: "Seconds, with rate_limited, unavailable and in_progress", schema: { type: integer } }
      content: { application/problem+json: { schema: { $ref: "#/components/schemas/Problem" } } }
    Order:
      description: The order
      headers: &replayed
        Idempotent-Replayed: { description: Present on a repeat, schema: { const: "true" } }
      content: { application/json: { schema: { $ref: "#/components/schemas/Order" } } }
    Product:
      description: The product
      headers: *replayed
      content: { application/json: { schema: { $ref: "#/components/schemas/Product" } } }
    Coupon:
      description: The coupon
      headers: *replayed
      content: { application/json: { schema: { $ref: "#/components/schemas/Coupon" } } }
    NoticeResult:
      description: The notice is recorded, and need not be sent again
      content:
        application/json:
          schema:
            type: object
            required: [result]
            properties: { result: { enum: [applied, duplicate, refund_due, mismatch, ignored] } }
    EventChanged:
      description: The event, and the receivers that it changed for
      content:
        application/json:
          schema:
            type: object
            required: [id, receivers]
            properties: { id: { type: string }, receivers: { type: array, items: { type: string } } }
    ReceiverChanged:
      description: The receiver
      content: { application/json: { schema: { type: object, required: [name], properties: { name: { type: string } } } } }
    Ok:
      description: It does
      content: { application/json: { schema: { type: object, required: [status], properties: { status: { const: ok } } } } }

  schemas:
    Name: { type: string, minLength: 1, maxLength: 128, description: "At most 128 bytes, with no control characters" }
    Money: { type: integer, format: int64, minimum: 0, maximum: 1000000000000, description: Minor units }
    Time: { type: string, format: date-time }
    Page:
      type: object
      required: [data, next_cursor]
      properties:
        data: { type: array }
        next_cursor: { type: [string, "null"], description: Null at the end }

    Problem:
      type: object
      required: [type, title, status, code, detail]
      properties:
        type: { type: string, format: uri }
        preview: { $ref: "#/components/schemas/ImportPreview" }
        title: &text { type: string }
        status: { type: integer }
        code:
          description: |
            | Status | Codes |
            | --- | --- |
            | 400 | `invalid_request`, `key_missing`, `key_invalid`, `token_expired` |
            | 401, 403, 404, 405, 408 | `unauthorized`, `forbidden`, `buyer_blocked`, `not_found`, `method_not_allowed`, `timeout` |
            | 409 | `in_progress`, `duplicate_order`, `out_of_stock`, `coupon_unavailable`, `price_changed`, `too_many_unpaid`, `wrong_state` |
            | 413 | `too_large` |
            | 422 | `key_reused`, `unknown_product` |
            | 429, 500, 502, 503 | `rate_limited`, `internal`, `channel_refused`, `unavailable` |
          enum: [invalid_request, key_missing, key_invalid, token_expired, unauthorized, forbidden, buyer_blocked, not_found,
                 method_not_allowed, timeout, in_progress, duplicate_order, out_of_stock, coupon_unavailable,
                 price_changed, too_many_unpaid, wrong_state, too_large, key_reused, unknown_product, rate_limited,
                 internal, channel_refused, unavailable]
        detail: { type: string, description: "The cause, in English" }
        order_no: { type: string, description: "With duplicate_order, the order that blocks this one" }

    Guest: { type: object, required: [user_id], properties: { user_id: *name } }
    Token:
      type: object
      required: [token, user_id, expires_in]
      properties:
        token: { type: string, pattern: ^ot_ }
        user_id: *name
        expires_in: { type: integer, description: Seconds }
    NewOrder:
      type: object
      required: [items]
      properties:
        items:
          description: Products of one kind, each SKU once. A service order has one.
          type: array
          minItems: 1
          maxItems: 200
          items:
            type: object
            required: [sku, quantity]
            properties: { sku: *name, quantity: &quantity { type: integer, minimum: 1, maximum: 100000 } }
        coupon: *name
        provider_id: { $ref: "#/components/schemas/Name", description: For a service }
        expected_amount: { $ref: "#/components/schemas/Money", description: Another amount gives price_changed }
        repeat_of: { type: string, description: "The order_no from duplicate_order, to buy the same once more" }
        metadata: { type: object, description: "At most 16 KiB, returned with the order" }
    OrderStatus: { enum: [pending, paid, accepted, completed, cancelled, expired, refunded] }
    Kind: { enum: [goods, keys, service] }
    Order:
      type: object
      required: [order_no, request_no, user_id, status, kind, items, amount, discount, currency, provider_id, game,
                 created_at, pay_by]
      properties:
        order_no: *text
        request_no: { type: string, description: The key that made it }
        user_id: *name
        status: { $ref: "#/components/schemas/OrderStatus" }
        kind: &kind { $ref: "#/components/schemas/Kind" }
        items:
          type: array
          items:
            type: object
            required: [sku, quantity, unit_price]
            properties: { sku: *name, quantity: *quantity, unit_price: &money { $ref: "#/components/schemas/Money" } }
        amount: { $ref: "#/components/schemas/Money", description: What is to be paid }
        discount: *money
        currency: *text
        provider_id: &textOrNull { type: [string, "null"] }
        game: *textOrNull
        created_at: &time { $ref: "#/components/schemas/Time" }
        pay_by: *time
        accept_by: *time
        completed_at: *time
        failure: { enum: [reported, declined, not_accepted] }
        coupon: *name
        metadata: { type: object }
    OrderInFull:
      allOf: [{ $ref: "#/components/schemas/Order" }]
      required: [paid_at, keys, payments, refunds]
      properties:
        paid_at: &timeOrNull { type: [string, "null"], format: date-time }
        keys: { type: array, items: *text, description: "The card keys, once delivered, in the order of the items" }
        left_to_refund: { $ref: "#/components/schemas/Money", description: Pending refunds count as made }
        payments: { type: array, items: { $ref: "#/components/schemas/Payment" } }
        refunds: { type: array, items: { $ref: "#/components/schemas/Refund" } }
    OrderPage:
      allOf: &page [{ $ref: "#/components/schemas/Page" }]
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Order" } } }

    Checkout:
      type: object
      required: [open]
      properties:
        open: { type: boolean }
        name: *textOrNull
        currency: *text
        guests: { type: boolean }
        login_url: *textOrNull
        user_id: { type: [string, "null"], description: The buyer whose valid JWT came with the request }
        pay_with: { type: array, items: { enum: [wechat, alipay, alipay_qr, pay_url, practice] } }
        pay_url: *textOrNull
    Offer:
      type: object
      required: [sku, name, kind, price, available, game]
      properties:
        sku: *name
        name: *text
        kind: *kind
        price: *money
        available: { type: integer, minimum: 0, description: The most that one order can have now }
        game: *textOrNull
    OfferPage: { allOf: *page, properties: { data: { type: array, items: { $ref: "#/components/schemas/Offer" } } } }
    Quote: { type: object, required: [amount, discount], properties: { amount: *money, discount: *money } }
    LayerCounts:
      type: object
      required: [data]
      properties: { data: { type: array, items: { type: object, properties: { layer: *text, count: { type: integer } } } } }

    SignedNotice:
      type: object
      required: [type]
      properties:
        type: { type: string, description: "payment.succeeded, refund.succeeded or refund.failed; any other is ignored" }
        data:
          type: object
          description: A payment needs the first four members, and a refund the last. Others are ignored.
          properties: { order_no: *name, transaction_id: *name, amount: *money, currency: *text, refund_no: *name }
    Payment:
      type: object
      required: [channel, transaction_id, amount, currency, result, created_at]
      properties:
        channel: *text
        transaction_id: *text
        amount: *money
        currency: *text
        result: { enum: [applied, refund_due, mismatch] }
        created_at: *time
    NewAttempt:
      type: object
      required: [channel]
      properties: { channel: *name, method: *name, openid: { type: string, description: For WeChat Pay's jsapi } }
    Attempt:
      type: object
      required: [attempt_no, channel, method, state, expires_at]
      properties:
        attempt_no: *text
        channel: *text
        method: *textOrNull
        state: { enum: [open, closing, closed, paid] }
        expires_at: *time
    AttemptList:
      type: object
      required: [data]
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Attempt" } }, next_cursor: *textOrNull }
    HowToPay:
      allOf: [{ $ref: "#/components/schemas/Attempt" }]
      required: [order_no, amount, currency, pay]
      properties:
        order_no: *text
        amount: *money
        currency: *text
        pay: { type: object, description: What the channel and method need }
    Ledger:
      allOf: *page
      required: [balance]
      properties:
        balance: &change { type: integer, format: int64 }
        data:
          type: array
          items:
            type: object
            required: [id, order_no, kind, net, commission, earning, created_at]
            properties:
              { id: *text, order_no: *text, kind: *text, net: *change, commission: *change, earning: *change, created_at: *time }
    ProviderPage:
      allOf: *page
      properties:
        data:
          type: array
          items: { type: object, required: [provider_id, last_entry_at], properties: { provider_id: *text, last_entry_at: *time } }
    NewRefund:
      type: object
      required: [amount]
      properties: { amount: { $ref: "#/components/schemas/Money", minimum: 1 } }
    Refund:
      type: object
      required: [refund_no, amount, status]
      properties:
        refund_no: *text
        amount: *money
        currency: { type: string, description: "In timelines: that of its payment" }
        status: { enum: [pending, succeeded, failed] }
    Case:
      type: object
      required: [id, kind, order_no, amount, detail, state, created_at]
      properties:
        id: *text
        kind: { type: string, examples: [payment_mismatch, refund_mismatch, refund_failed] }
        order_no: *textOrNull
        amount: *money
        currency: { type: [string, "null"], description: "In lists: that of the payment, if it is known" }
        detail: *text
        state: { enum: [open, resolved] }
        created_at: *time
        refund_no: *textOrNull
        actions: { type: array, items: *text, description: Those that can resolve it }
        action: *textOrNull
        note: *textOrNull
        resolved_at: *timeOrNull
    Resolution:
      type: object
      required: [action]
      properties: { action: { enum: [refund, retry, mark_paid_out, mark_failed, dismiss] }, note: *text }
    CasePage: { allOf: *page, properties: { data: { type: array, items: { $ref: "#/components/schemas/Case" } } } }

    ProductTerms:
      type: object
      required: [name, kind, price]
      properties:
        name: { type: string, minLength: 1, maxLength: 1024 }
        kind: { $ref: "#/components/schemas/Kind", description: It cannot change later }
        price: *money
        initial_stock: { type: integer, minimum: 0, description: "For a new product only; without it, unlimited" }
        max_quantity: { type: integer, minimum: 1, maximum: 100000, default: 10, description: For one order }
        commission_bps: &commission { type: integer, minimum: 0, maximum: 10000, default: 0 }
        game: *name
        low_stock: { type: integer, minimum: 0, description: In place of the setting orders.low_stock }
        on_sale: { type: boolean, description: "Without it, a new product is on sale and an old one stays as it is" }
    Product:
      type: object
      required: [sku, name, kind, price, stock, max_quantity, commission_bps, game, on_sale]
      properties:
        sku: *name
        name: *text
        kind: *kind
        price: *money
        stock: { type: [integer, "null"], minimum: 0, description: "Units free to sell, or null if unlimited" }
        max_quantity: *quantity
        commission_bps: *commission
        game: *textOrNull
        low_stock: { type: [integer, "null"] }
        on_sale: { type: boolean }
    ProductPage: { allOf: *page, properties: { data: { type: array, items: { $ref: "#/components/schemas/Product" } } } }
    CouponTerms:
      type: object
      oneOf: [{ required: [amount_off] }, { required: [percent_off] }]
      properties:
        amount_off: { $ref: "#/components/schemas/Money", minimum: 1 }
        percent_off: { type: integer, minimum: 1, maximum: 100, description: The discount rounds down }
        max_uses: &count { type: integer, minimum: 0 }
        per_user: { type: integer, minimum: 1, default: 1 }
        min_amount: *money
        expires_at: *time
        active: { type: boolean, description: "Without it, a new coupon is active and an old one stays as it is" }
    Coupon:
      type: object
      required: [code, amount_off, percent_off, max_uses, per_user, min_amount, expires_at, active, uses]
      properties:
        code: *name
        amount_off: &countOrNull { type: [integer, "null"], minimum: 0 }
        percent_off: *countOrNull
        max_uses: *countOrNull
        per_user: *count
        min_amount: *money
        expires_at: *timeOrNull
        active: { type: boolean }
        uses: { type: integer, description: Unpaid orders count too }
    CouponPage: { allOf: *page, properties: { data: { type: array, items: { $ref: "#/components/schemas/Coupon" } } } }

    ImportReport:
      type: object
      required: [added, duplicates, dry_run, batch_id, first_line, sheet, duplicate_lines]
      properties:
        added: *count
        duplicates: *count
        dry_run: { type: boolean }
        batch_id: { type: [string, "null"], description: Null if nothing was stored }
        first_line: { type: integer, description: The line of the first key }
        sheet: { type: [string, "null"], description: The workbook's sheet that was read }
        preview: { $ref: "#/components/schemas/ImportPreview" }
        duplicate_lines:
          type: array
          maxItems: 1000
          items:
            type: object
            required: [line, cause]
            properties:
              line: { type: integer }
              cause: { enum: [repeated_in_file, in_stock, sold, other_product] }
              first_line: { type: integer, description: Where the file first has this key }
              sku: { type: string, description: The other product }
    ImportPreview:
      type: object
      description: Only from a dry run of a card-key import. It shows keys. A text of more than 200 bytes is cut.
      required: [format, charset, sheet, sheets, header_line, columns, key_columns, rows, keys]
      properties:
        format: { enum: [text, csv, xlsx] }
        charset: { type: [string, "null"], description: "What the file was read as; null for a workbook" }
        sheet: *textOrNull
        sheets: { type: array, items: *text, description: A workbook's visible sheets }
        header_line: { type: [integer, "null"] }
        columns: { type: array, maxItems: 50, items: *text, description: "Each column's name in the header, or an empty text" }
        key_columns: { type: array, items: { type: integer }, description: "Those used, from 1; empty while one must be chosen" }
        rows:
          type: array
          maxItems: 40
          description: The first rows that are not empty; none if the file could not be decoded
          items:
            type: object
            required: [line, cells]
            properties: { line: { type: integer }, cells: { type: array, items: *text } }
        keys: { type: array, maxItems: 10, items: *text, description: "The first keys, as they would be stored" }
    KeyReplacement:
      type: object
      required: [order_no, sku, replaced_at]
      properties: { order_no: *text, sku: *name, replaced_at: *time }
    KeyBatch:
      type: object
      required: [batch_id, sku, state, size, sold, progress, created_at]
      properties:
        batch_id: *text
        sku: *name
        state: { enum: [loading, on_sale, sold_out, withdrawn] }
        size: *count
        sold: *count
        progress: { type: [integer, "null"], description: "In percent, while it is loading" }
        created_at: *time
    KeyBatchPage: { allOf: *page, properties: { data: { type: array, items: { $ref: "#/components/schemas/KeyBatch" } } } }

    Interception:
      type: object
      required: [id, user_id, address, request_no, order_no, route, reason, layer, cause, count, created_at]
      properties:
        id: *text
        user_id: *textOrNull
        address: *textOrNull
        request_no: *textOrNull
        order_no: *textOrNull
        route: *text
        reason: { type: string, description: "`replayed`, or the problem's code" }
        layer: { enum: [limits, claim, lock, database, callback_log], description: The defence that stopped it }
        cause: { enum: [user, retry, channel, script], description: The best reading of why it came again }
        count: { type: integer, minimum: 1, description: Equal ones share a row }
        created_at: *time
    InterceptionPage:
      allOf: *page
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Interception" } } }
    Alert:
      type: object
      required: [id, kind, user_id, order_no, detail, created_at]
      properties:
        id: *text
        kind: { type: string, examples: [repeated_requests, payment_mismatch, redis_down] }
        user_id: *textOrNull
        order_no: *textOrNull
        detail: *text
        created_at: *time
    AlertPage: { allOf: *page, properties: { data: { type: array, items: { $ref: "#/components/schemas/Alert" } } } }
    Buyer:
      type: object
      required: [user_id, blocked, blocked_at, note]
      properties: { user_id: *text, blocked: { type: boolean }, blocked_at: *timeOrNull, note: *textOrNull }
    BuyerPage: { allOf: *page, properties: { data: { type: array, items: { $ref: "#/components/schemas/Buyer" } } } }
    Action:
      type: object
      required: [id, action, actor, address, order_no, created_at, result]
      properties:
        id: *text
        action: { type: string, examples: [PUT /admin/v1/products/a, keys import a] }
        actor: { type: [string, "null"], description: The X-Operator header of the request }
        address: *textOrNull
        order_no: *textOrNull
        created_at: *time
        result: { description: The reply that the operator got }
    ActionPage: { allOf: *page, properties: { data: { type: array, items: { $ref: "#/components/schemas/Action" } } } }

    Event:
      type: object
      required: [id, type, timestamp, data]
      properties:
        id: *text
        type: { type: string, examples: [order.paid, refund.requested, alert.raised] }
        timestamp: *time
        data: { type: object, description: Never holds card keys }
    DeliveryState:
      type: object
      required: [status]
      properties:
        status: { enum: [waiting, sent, retrying, discarded] }
        attempts: *count
        next_attempt_at: *timeOrNull
        last_error: *textOrNull
    EventWithDeliveries:
      allOf: [{ $ref: "#/components/schemas/Event" }]
      required: [deliveries]
      properties:
        deliveries:
          type: array
          items:
            allOf: [{ $ref: "#/components/schemas/DeliveryState" }]
            required: [receiver]
            properties: { receiver: *text }
    EventPage:
      allOf: *page
      properties: { data: { type: array, items: { $ref: "#/components/schemas/EventWithDeliveries" } } }
    Retry: { allOf: [{ $ref: "#/components/schemas/Event" }, { $ref: "#/components/schemas/DeliveryState" }] }
    RetryPage: { allOf: *page, properties: { data: { type: array, items: { $ref: "#/components/schemas/Retry" } } } }
    Receiver:
      type: object
      required: [name, kind, host, status, unsent, retrying, oldest_unsent_at, last_sent_at, failing_since, last_error]
      properties:
        name: *text
        kind: { enum: [webhook, amqp] }
        host: *textOrNull
        status: { enum: [ok, failing, removed] }
        unsent: *count
        retrying: *count
        oldest_unsent_at: *timeOrNull
        last_sent_at: *timeOrNull
        failing_since: *timeOrNull
        last_error: *textOrNull
    ReceiverPage: { allOf: *page, properties: { data: { type: array, items: { $ref: "#/components/schemas/Receiver" } } } }

    Session: { type: object, required: [token, expires_at], properties: { token: *text, expires_at: *time } }
    NodeStatus:
      type: object
      required: [service, version, currency, database, redis]
      properties:
        service: { enum: [shop, gateway] }
        version: *text
        currency: *text
        database:
          type: object
          properties: { kind: { enum: [sqlite, mysql] }, time: *time, read_ms: *count, queued_writes: *count }
        redis: { type: [object, "null"], properties: { up: { type: boolean }, last_failure: *textOrNull } }
    Figures:
      type: object
      required: [orders, payments, revenue, requests, interceptions_by_cause, interceptions_by_layer]
      properties:
        orders: &series { type: array, items: *count }
        payments: { type: array, items: *count, description: Those that paid an order }
        revenue: { type: array, items: *count, description: "Their amounts, before refunds" }
        requests: { type: array, items: *count, description: Those that a gateway guarded }
        interceptions_by_cause: { type: object, additionalProperties: *series }
        interceptions_by_layer: { type: object, additionalProperties: *series }
    Matches:
      type: object
      required: [data, stray_payments, has_more]
      properties:
        data:
          type: array
          items:
            allOf: [{ $ref: "#/components/schemas/Order" }]
            required: [matched_by]
            properties:
              matched_by: { enum: [order_no, refund_no, attempt_no, transaction_id, card_key, request_no, user_id] }
        stray_payments:
          { type: array, items: { $ref: "#/components/schemas/Payment" }, description: Those that name no order of this shop }
        has_more: { type: boolean }
    Timeline:
      type: object
      required: [data, has_more]
      properties:
        data:
          type: array
          items:
            type: object
            required: [at, kind]
            properties:
              at: *time
              kind: { enum: [step, payment, refund, repeat, action, alert], description: The member that follows }
              step:
                type: object
                required: [type, event]
                properties:
                  type: { type: string, examples: [order.paid] }
                  event:
                    description: Null once it is past retention.events
                    oneOf: [{ type: "null" }, { $ref: "#/components/schemas/EventWithDeliveries" }]
              payment: { $ref: "#/components/schemas/Payment" }
              refund: { $ref: "#/components/schemas/Refund" }
              repeat: { $ref: "#/components/schemas/Interception" }
              action: { $ref: "#/components/schemas/Action" }
              alert: { $ref: "#/components/schemas/Alert" }
        has_more: { type: boolean }
