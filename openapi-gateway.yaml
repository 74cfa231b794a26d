openapi: 3.1.0
info:
  title: orderonce gateway
  version: 0.1.0
  description: >-
    The gateway's own routes. Those under /admin/v1 are on the admin listener. The token route is on the public
    listener, where every other path belongs to the backend. The routes for alerts, interceptions and events, and
    the console's login, logout, status and figures, are the order service's.
  license: { name: Apache-2.0, identifier: Apache-2.0 }
servers:
  - url: http://127.0.0.1:8081
security:
  - operator: []
paths:
  /.orderonce/tokens:
    post:
      operationId: issueToken
      summary: Issue a key that is bound to the caller
      description: Send the header or cookie that the setting `gateway.caller` names.
      servers:
        - url: http://127.0.0.1:8080
      security: []
      responses:
        '201':
          description: The token. Nothing is stored.
          content:
            application/json:
              schema:
                type: object
                properties:
                  token: { type: string }
                  user_id: { type: 'null' }
                  expires_in: { type: integer, description: Seconds }
        default: { $ref: '#/components/responses/Problem' }
  /.orderonce/client.js:
    get:
      operationId: getClientGuard
      summary: The client guard, as a script
      servers:
        - url: http://127.0.0.1:8080
      security: []
      responses:
        '200':
          description: It defines `orderonce`.
          content:
            text/javascript:
              schema: { type: string }
  /admin/v1/requests:
    get:
      operationId: listRequests
      summary: List the guarded requests, newest first
      parameters:
        - { name: state, in: query, schema: { $ref: '#/components/schemas/State' } }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 100 } }
        - { name: cursor, in: query, schema: { type: string } }
      responses:
        '200':
          description: One page.
          content:
            application/json:
              schema:
                type: object
                properties:
                  data: { type: array, items: { $ref: '#/components/schemas/Request' } }
                  next_cursor: { type: [string, 'null'] }
        default: { $ref: '#/components/responses/Problem' }
  /admin/v1/requests/{id}:
    get:
      operationId: showRequest
      summary: Show one request
      parameters:
        - $ref: '#/components/parameters/Id'
      responses: &request
        '200':
          description: The request.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Request' }
        default: { $ref: '#/components/responses/Problem' }
  /admin/v1/requests/{id}/release:
    post:
      operationId: releaseRequest
      summary: Say that an unknown request had no effect, so that its key may be forwarded again
      description: Releasing it again changes nothing. Any other state gives 409 `wrong_state`.
      parameters:
        - $ref: '#/components/parameters/Id'
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                note: { type: string, maxLength: 500 }
      responses: *request
  /admin/v1/requests/{id}/close:
    post:
      operationId: closeRequest
      summary: Say that an unknown request took effect
      description: >-
        Repeats get `status` and `body` as a replay or, with no `status`, 409 `duplicate_order`. Closing it again
        changes nothing. Any other state gives 409 `wrong_state`.
      parameters:
        - $ref: '#/components/parameters/Id'
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                note: { type: string, maxLength: 500 }
                status: { type: integer, minimum: 200, maximum: 599 }
                body: { description: Any JSON }
      responses: *request
  /admin/v1/routes:
    get:
      operationId: listRoutes
      summary: Show this node's routes, in the order of matching
      responses:
        '200':
          description: The last route is `*`, for the writes that no other matches.
          content:
            application/json:
              schema:
                type: object
                properties:
                  upstream: { type: string }
                  caller: { type: string }
                  data: { type: array, items: { $ref: '#/components/schemas/Route' } }
                  next_cursor: { type: 'null' }
        default: { $ref: '#/components/responses/Problem' }
  /admin/v1/observations:
    get:
      operationId: listObservations
      summary: Report what observed routes would have stopped
      responses:
        '200':
          description: One row for each route and outcome, over all nodes.
          content:
            application/json:
              schema:
                type: object
                properties:
                  data: { type: array, items: { $ref: '#/components/schemas/Observation' } }
                  next_cursor: { type: 'null' }
        default: { $ref: '#/components/responses/Problem' }
components:
  securitySchemes:
    operator: { type: http, scheme: bearer, description: The setting `secrets.admin_key` }
  parameters:
    Id: { name: id, in: path, required: true, schema: { type: string } }
  responses:
    Problem:
      description: An error, as in RFC 9457.
      content:
        application/problem+json:
          schema:
            type: object
            properties:
              type: { type: string }
              title: { type: string }
              status: { type: integer }
              code: { type: string }
              detail: { type: string }
  schemas:
    State:
      enum: [in_flight, unknown, answered, freed, released, closed]
    Request:
      type: object
      properties:
        id: { type: string }
        state: { $ref: '#/components/schemas/State' }
        method: { type: string }
        path: { type: string, description: 'Its first 400 bytes, with no query' }
        key: { type: [string, 'null'], description: As the client sent it }
        caller: { type: [string, 'null'], description: 'A verified claim, or an HMAC of the header or cookie' }
        status: { type: [integer, 'null'], description: Of the answer }
        has_answer: { type: boolean, description: Whether a repeat can be replayed }
        note: { type: [string, 'null'], description: 'Why it became unknown, or what the operator wrote' }
        created_at: { type: string, format: date-time }
        settled_at: { type: [string, 'null'], format: date-time }
    Pointers:
      type: array
      items: { type: string }
    AnswerRule:
      type: [object, 'null']
      properties:
        status: { type: array, items: { type: integer } }
        body: { type: [string, 'null'] }
        pointer: { type: [string, 'null'] }
        in: { type: array, items: { type: string } }
    Route:
      type: object
      properties:
        match: { type: string }
        key: { enum: [optional, required, token, content, fields] }
        key_header: { type: [string, 'null'] }
        key_field: { type: [string, 'null'] }
        key_fields: { $ref: '#/components/schemas/Pointers' }
        window_ms: { type: integer }
        same_when: { $ref: '#/components/schemas/Pointers' }
        ignore: { $ref: '#/components/schemas/Pointers' }
        retry_when: { $ref: '#/components/schemas/AnswerRule' }
        success_when: { $ref: '#/components/schemas/AnswerRule' }
        observe: { type: boolean }
    Observation:
      type: object
      properties:
        route: { type: string }
        outcome: { type: string, description: '`forwarded`, `replayed`, or the code of an error' }
        would_stop: { type: boolean }
        count: { type: integer }
        first_at: { type: string, format: date-time }
        last_at: { type: string, format: date-time }
        last_caller: { type: [string, 'null'] }
        last_key: { type: [string, 'null'] }
