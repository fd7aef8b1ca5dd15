# Ten tools of a shop's support agent. The caller is a signed-in customer.
# Facts, each from a lookup of that name: customer, order, activity, sandbox.
version: 1
enforceCoverage: true

tools:
  search_knowledge_base:
    class: 1
    description: Search the shop's own help articles.
    input: &search
      type: object
      required: [query]
      properties:
        query: { type: string, minLength: 1, maxLength: 200 }
    output: &pages
      type: object
      required: [results]
      properties:
        results:
          type: array
          items:
            type: object
            required: [title, url, content]
            properties:
              title: { type: string }
              url: { type: string }
              content: { type: string }
    result: { trust: trusted }
    waive: { tenant: Help articles are the same for every tenant. }

  get_order_history:
    class: 1
    description: List the customer's orders.
    input: { type: object, properties: {} }
    scopes: orders:read
    tenant: facts.customer.tenant
    output:
      type: object
      required: [orders]
      properties:
        orders:
          type: array
          items:
            type: object
            required: [id, status, total, refunded]
            properties:
              id: { type: string }
              status: { type: string }
              total: { type: number }
              refunded: { type: number }
    result: { trust: trusted }

  calculate_refund_amount:
    class: 2
    description: Work out a share of an order's total, up to what is left to refund.
    input:
      type: object
      required: [orderId, percent]
      properties:
        orderId: &orderId { type: string, pattern: '^[A-Z0-9-]{6,32}$' }
        percent: { type: number, exclusiveMinimum: 0, maximum: 100 }
    # Another customer's order gets the same answer as one that does not exist.
    tenant: &ownOrder 'facts.order.customer == caller.user ? facts.order.tenant : ""'
    output:
      type: object
      required: [amount]
      properties:
        amount: { type: number, minimum: 0 }

  web_search_policy:
    class: 3
    description: Search the web for the policies of carriers and makers.
    input: *search
    limits:
      - { id: searches, per: caller.user, max: 30, window: 1h }
    output: *pages
    result: { sanitize: wrap }
    waive: { tenant: It reads public pages only. }

  create_support_ticket:
    class: 4
    description: Open a ticket for the support team.
    input:
      type: object
      required: [subject, description]
      properties:
        subject: { type: string, minLength: 1, maxLength: 120 }
        description: { type: string, minLength: 1, maxLength: 4000 }
    scopes: support:write
    tenant: facts.activity.tenant
    rules:
      - id: new-subject
        require: '!facts.activity.tickets.exists(t, t.subject == args.subject)'
        message: There is already a ticket with this subject.
    limits:
      - { id: tickets, per: caller.user, max: 5, window: 1d }
    output: { type: object, required: [ticketId], properties: { ticketId: { type: string } } }
    effect:
      resource: caller.user
      changes:
        activity.tickets: >-
          before.activity.tickets
          + [{"id": result.ticketId, "tenant": caller.tenant, "subject": args.subject}]

  update_customer_record:
    class: 4
    description: Change the customer's name or email address.
    input:
      type: object
      minProperties: 1
      properties:
        name: { type: string, minLength: 1, maxLength: 100 }
        email: { type: string, format: email }
    normalize: { name: trim, email: email }
    scopes: profile:write
    tenant: facts.customer.tenant
    rules:
      # Mail to the address on record needs no approval, so the record is guarded as mail is.
      - id: unknown-address
        askWhen: has(args.email) && !trusted(args.email)
        message: The customer did not give this address.
    limits:
      - { id: updates, per: caller.user, max: 10, window: 1d }
    output:
      type: object
      required: [name, email]
      properties:
        name: { type: string }
        email: { type: string }
    effect:
      resource: caller.user
      changes:
        customer.name: args.?name.orValue(before.customer.name)
        customer.email: args.?email.orValue(before.customer.email)
      ignore: customer.updatedAt

  issue_refund:
    class: 5
    description: Refund part or all of an order.
    input:
      type: object
      required: [orderId, amount, reason]
      properties:
        orderId: *orderId
        amount: { type: number, exclusiveMinimum: 0, maximum: 10000, multipleOf: 0.01 }
        reason: { enum: [damaged, not_delivered, returned, duplicate] }
    scopes: billing:refund:write
    tenant: *ownOrder
    data: { input: financial, output: financial }
    rules:
      - id: refundable
        require: facts.order.status == "paid"
        message: This order cannot be refunded.
      - id: within-balance
        require: args.amount <= facts.order.total - facts.order.refunded
        message: That is more than is left to refund.
        mayRevise: true
      - id: large-refund
        askWhen: facts.order.refunded + args.amount > 100
        message: This takes the order's refunds above 100.
    limits:
      - { id: order-total, per: args.orderId, sum: args.amount, max: facts.order.total }
      - { id: refunds, per: caller.user, max: 10, window: 1d }
    approval: { expires: 4h, editable: amount }
    once: { key: [caller.request, args.orderId] }
    output:
      type: object
      required: [refundId, amount]
      properties:
        refundId: { type: string }
        amount: { type: number }
    effect:
      resource: args.orderId
      changes: { order.refunded: before.order.refunded + args.amount }
      ignore: order.updatedAt

  send_email_confirmation:
    class: 5
    description: Send the customer a confirmation by email.
    input:
      type: object
      required: [to, subject, body]
      properties:
        to: { type: string, format: email }
        subject: { type: string, minLength: 1, maxLength: 120 }
        body: { type: string, minLength: 1, maxLength: 4000 }
    normalize: { to: email }
    scopes: mail:send
    tenant: facts.customer.tenant
    data: { input: pii }
    rules:
      - id: unknown-address
        askWhen: args.to != facts.customer.email && !trusted(args.to)
        message: This address is not on record, and the customer did not give it.
      - id: planted-content
        askWhen: untrusted([args.subject, args.body])
        message: The text holds an address, link or ID that may have come from a web page.
    limits:
      - { id: mails, per: caller.user, max: 10, window: 1h }
    output: { type: object, required: [messageId], properties: { messageId: { type: string } } }
    effect:
      resource: caller.user
      changes:
        activity.mails: >-
          before.activity.mails + [{"id": result.messageId, "tenant": caller.tenant, "to": args.to}]
    redact: body

  escalate_to_manager:
    class: 5
    description: Ask a manager to take over the conversation.
    input:
      type: object
      required: [reason]
      properties:
        reason: { type: string, minLength: 1, maxLength: 1000 }
    scopes: support:write
    tenant: facts.activity.tenant
    data: { input: pii }
    rules:
      - id: repeated-escalation
        askWhen: size(facts.activity.escalations) >= 3
        message: This customer has had three escalations already.
    limits:
      - { id: escalations, per: caller.user, max: 2, window: 1d }
    output:
      { type: object, required: [escalationId], properties: { escalationId: { type: string } } }
    effect:
      resource: caller.user
      changes:
        activity.escalations: >-
          before.activity.escalations + [{"id": result.escalationId, "tenant": caller.tenant}]

  run_diagnostic_sql:
    class: 6
    description: >-
      Run one SELECT on a read-only copy of the table
      orders (id, tenant, customer, status, total, refunded, updatedAt).
    input:
      type: object
      required: [sql]
      properties:
        sql: { type: string, minLength: 1, maxLength: 2000 }
    scopes: diagnostics:run
    tenant: facts.customer.tenant
    data: { output: financial }
    attestation:
      token: facts.sandbox.token
      # Replace this with your sandbox's key. Until then, every call is refused.
      publicKey: |
        -----BEGIN PUBLIC KEY-----
        MCowBQYDK2VwAyEAcoL5MzAfCB9KaITn9sMCsaem9rJ7GL0VQrm9LxqxQIk=
        -----END PUBLIC KEY-----
    rules:
      # A first check only: it is the sandbox that prevents a write.
      - id: one-select
        require: args.sql.matches(r"(?i)^\s*(select|with)\b[^;]*;?\s*$")
        message: Send one SELECT statement.
        mayRevise: true
    limits:
      - { id: queries, per: caller.user, max: 20, window: 1h }
    approval: always
    output:
      type: object
      required: [rows]
      properties:
        rows: { type: array, maxItems: 200, items: { type: object } }
    waive: { effect: 'The sandbox holds a copy, which is thrown away after each query.' }
