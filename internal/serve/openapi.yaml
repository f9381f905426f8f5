openapi: 3.1.0
info:
  title: Tributary's metric API
  version: "1"
  description: >-
    Metrics from verified snapshots, as far as the residency policy lets the caller have them.
    Figures and snapshot ids are strings, since JSON's numbers would round them.
security:
  - bearer: []
  - basic: []
  - {}
paths:
  /v1/metrics:
    get:
      operationId: listMetrics
      summary: List the metrics and dimensions that the caller may use
      responses:
        "200":
          description: The models, with their metrics.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Listing"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/query:
    parameters:
      - name: format
        in: query
        description: The default is JSON, unless the Accept header starts with text/csv.
        schema: {type: string, enum: [json, csv]}
    get:
      operationId: getQuery
      summary: Compute metrics
      parameters:
        - name: metrics
          in: query
          required: true
          explode: false
          schema: &metrics
            type: array
            minItems: 1
            items: {type: string}
            description: Names of metrics of one model.
        - name: by
          in: query
          explode: false
          schema: &by
            type: array
            items: {type: string}
            description: >-
              Dimensions to group by, as DATASET.FIELD. A time takes a grain, as in orders.day:month:
              day, week, month, quarter or year.
        - name: where
          in: query
          description: Filters that must all hold, each written as for `tributary metric query --where`.
          example: ["orders.day >= 2026-03-01", "orders.country in DE,AT"]
          schema: {type: array, items: {type: string}}
        - name: limit
          in: query
          schema: &limit
            type: integer
            minimum: 0
            description: Keep only the first rows, in the order of `by`. Zero keeps all.
      responses: &answers
        "200": {$ref: "#/components/responses/Answer"}
        default: {$ref: "#/components/responses/Refusal"}
    post:
      operationId: postQuery
      summary: Compute metrics, with filters as data
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Query"}
      responses: *answers
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    basic: {type: http, scheme: basic, description: The token is the password. The user name is ignored.}
  responses:
    Answer:
      description: All of the rows, sorted by the dimensions.
      headers:
        Tributary-Spec-Version:
          schema: {type: string}
        Tributary-Snapshot:
          description: Once for each table, with its snapshot's id and its age in seconds.
          example: '"lakehouse.north.orders";id="5184430069070270604";age=3600'
          schema: {type: string}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Answer"}
        text/csv:
          schema: {type: string}
    Refusal:
      description: >-
        400 a fault in the request; 401 no valid token; 403 the policy; 409 the model failed conformance, or its data
        is unverified or breaks a key; 413 too long a request; 422 too many rows; 429 too many requests;
        500 a failure, which is in the server's log; 504 out of time.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: {type: string}
  schemas:
    Nothing:
      type: object
      properties: {}
    Query:
      type: object
      required: [metrics]
      additionalProperties: false
      properties:
        metrics: *metrics
        by: *by
        limit: *limit
        where:
          type: array
          description: Filters that must all hold.
          items:
            type: object
            required: [field, op]
            additionalProperties: false
            properties:
              field: {type: string, description: "A dimension, as DATASET.FIELD."}
              op: {type: string, enum: ["=", "!=", "<", "<=", ">", ">=", in, not in, is null, is not null]}
              values:
                type: array
                description: One value; several for `in` and `not in`; none for the tests of null. Dates are YYYY-MM-DD.
                items: {type: string}
    Answer:
      type: object
      required: [model, spec_version, snapshots, columns, rows, cached]
      additionalProperties: false
      properties:
        model: {type: string}
        spec_version: {type: string, description: A hash of what the model means.}
        cached: {type: boolean}
        snapshots:
          type: array
          items:
            type: object
            required: [table, snapshot_id, committed_at, age_seconds]
            properties:
              table: {type: string}
              region: {type: string}
              verified_at: {type: string, format: date-time}
              snapshot_id: {type: string, pattern: "^-?[0-9]+$"}
              committed_at: {type: string, format: date-time}
              age_seconds: {type: integer}
        columns:
          type: array
          items:
            type: object
            required: [name, type]
            properties:
              name: {type: string}
              type: {type: string}
              currency: {type: string}
        rows:
          type: array
          description: A cell for each column, as exact text. A period is shown as its first day.
          items:
            type: array
            items: {type: [string, "null"]}
    Listing:
      type: object
      required: [models]
      additionalProperties: false
      properties:
        models:
          type: array
          items:
            type: object
            required: [name, spec_version, metrics, dimensions]
            properties:
              name: {type: string}
              description: {type: string}
              spec_version: {type: string}
              unavailable: {type: string, description: Why none of its metrics is served.}
              metrics:
                type: array
                items:
                  type: object
                  required: [name, expression, dimensions]
                  properties:
                    name: {type: string}
                    description: {type: string}
                    expression: {type: string}
                    currency: {type: string}
                    needs_time_grain: {type: boolean}
                    unavailable: {type: string}
                    dimensions: {type: array, items: {type: string}}
              dimensions:
                type: array
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
                    description: {type: string}
                    type: {type: string}
                    is_time: {type: boolean, description: It takes a grain.}
