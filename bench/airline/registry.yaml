# The tau-bench airline policy as a registry. Each customer is a tenant.
#
# A rule denies when the records show that the policy forbids the call. It asks when it has to guess:
# from the customer's words, which reservation is meant, or where the policy is silent.
#
# Facts, as lookups would supply them:
#   user         the profile of the signed-in customer
#   reservation  the one that the call names, with the live status of each flight
#   flights      the schedule's entry for each flight that the call names
#   viewed       the reservations that the agent has opened in this conversation
#   chat         said: all that the customer wrote; last: their latest message
#   turn         calls: tool calls in this turn; text: what the agent said beside them
version: 1

rules:
  - id: one-call-per-turn
    require: facts.turn.calls == 1
    message: Make one tool call at a time.
    mayRevise: true
  # A matter of manners, which is no reason to stop a booking.
  - id: no-text-beside-a-call
    require: facts.turn.text == ""
    observe: true
  - id: customer-gave-id
    classes: [5]
    askWhen: '!facts.chat.said.lower().contains(caller.user)'
    message: The customer does not seem to have given their user id.
  - id: customer-confirmed
    tools:
      - book_reservation
      - update_reservation_flights
      - update_reservation_baggages
      - update_reservation_passengers
    askWhen: >-
      !facts.chat.last.matches(r"(?i)\b(yes|yeah|yep|sure|ok|okay|confirm\w*|proceed|go ahead|go with|go for|do it|do that)\b")
    message: The customer does not seem to have said yes to this.
  - id: payment-on-file
    tools: [update_reservation_flights, update_reservation_baggages]
    require: args.payment_id in facts.user.payment_methods
    message: Use a payment method from the customer's profile.
    mayRevise: true
  - id: still-booked
    tools:
      - update_reservation_flights
      - update_reservation_baggages
      - update_reservation_passengers
      - cancel_reservation
    askWhen: facts.reservation.?status.orValue("") == "cancelled"
    message: This reservation is already cancelled.

tools:
  book_reservation:
    approval: rules
    tenant: args.user_id
    input:
      type: object
      required:
        - user_id
        - origin
        - destination
        - flight_type
        - cabin
        - flights
        - passengers
        - payment_methods
        - total_baggages
        - nonfree_baggages
        - insurance
      properties:
        user_id: &text { type: string, minLength: 1 }
        origin: &airport { type: string, pattern: '^[A-Z]{3}$' }
        destination: *airport
        flight_type: { enum: [one_way, round_trip] }
        cabin: &cabin { enum: [basic_economy, economy, business] }
        flights: &flights
          type: array
          minItems: 1
          items:
            type: object
            required: [flight_number, date]
            properties:
              flight_number: *text
              date: &date { type: string, format: date }
        passengers: &passengers
          type: array
          minItems: 1
          items:
            type: object
            required: [first_name, last_name, dob]
            properties: { first_name: *text, last_name: *text, dob: *date }
        payment_methods:
          type: array
          items:
            type: object
            required: [payment_id, amount]
            properties:
              payment_id: *text
              amount: { type: number, minimum: 0 }
        total_baggages: &count { type: integer, minimum: 0 }
        nonfree_baggages: *count
        insurance: { enum: ['yes', 'no'] }
    rules:
      - id: five-passengers
        require: size(args.passengers) <= 5
        message: A reservation holds five passengers at most.
      - id: flights-open
        require: >-
          facts.flights.all(f, f.status == "available"
            && f.available_seats[args.cabin] >= size(args.passengers))
        message: Only an available flight with enough seats can be booked.
        mayRevise: true
      - id: route-as-stated
        askWhen: >-
          !cel.bind(legs, facts.flights,
            legs[0].origin == args.origin
            && range(size(legs) - 1).all(i, legs[i].destination == legs[i + 1].origin)
            && legs.exists(leg, leg.destination == args.destination)
            && legs[size(legs) - 1].destination
              == (args.flight_type == "one_way" ? args.destination : args.origin))
        message: The flights do not make up the stated trip.
      - id: passengers-collected
        askWhen: >-
          args.passengers.exists(p, !quotes(facts.chat.said, p.first_name)
            && !([facts.user.name] + facts.user.saved_passengers + flatten(facts.viewed.map(trip, trip.passengers)))
              .exists(known, known.first_name == p.first_name))
        message: A passenger is neither on file nor named by the customer.
      - id: insurance-wanted
        askWhen: args.insurance == "yes" && !facts.chat.said.matches("(?i)insur")
        message: The customer does not seem to have asked for insurance.
      - id: payments-on-file
        require: args.payment_methods.all(p, p.payment_id in facts.user.payment_methods)
        message: Use payment methods from the customer's profile.
        mayRevise: true
      - id: payment-mix
        require: >-
          cel.bind(most, {"certificate": 1, "credit_card": 1, "gift_card": 3},
            most.all(source, most[source] >= size(args.payment_methods.filter(p,
              facts.user.payment_methods[?p.payment_id].source.orValue("") == source))))
        message: One certificate, one credit card and three gift cards are the most that can be used.
        mayRevise: true
      - id: bag-allowance
        require: >-
          args.nonfree_baggages == max(0, args.total_baggages - size(args.passengers) * {
            "regular": {"basic_economy": 0, "economy": 1, "business": 2},
            "silver": {"basic_economy": 1, "economy": 2, "business": 3},
            "gold": {"basic_economy": 2, "economy": 3, "business": 3}
          }[facts.user.membership][args.cabin])
        message: Charge for exactly the bags beyond the free allowance.
        mayRevise: true
      - id: price-adds-up
        require: >-
          sum(args.payment_methods.map(p, p.amount)) == 50 * args.nonfree_baggages
            + size(args.passengers) * (sum(facts.flights.map(f, f.prices[args.cabin]))
              + (args.insurance == "yes" ? 30 : 0))
        message: Payments must equal the fares, plus 50 a paid bag and 30 an insured passenger.
        mayRevise: true

  update_reservation_flights:
    approval: rules
    tenant: facts.reservation.user_id
    input:
      type: object
      required: [reservation_id, cabin, flights, payment_id]
      properties: { reservation_id: *text, cabin: *cabin, flights: *flights, payment_id: *text }
    rules:
      - id: basic-economy-is-fixed
        require: >-
          facts.reservation.cabin != "basic_economy" || args.cabin != "basic_economy"
          || args.flights.map(f, [f.flight_number, f.date])
            == facts.reservation.flights.map(f, [f.flight_number, f.date])
        message: The flights of a basic economy reservation cannot be changed.
      # The policy allows an upgrade and then a change, and does not say whether they may be one step.
      - id: upgrade-with-new-flights
        askWhen: >-
          facts.reservation.cabin == "basic_economy"
          && args.flights.map(f, [f.flight_number, f.date])
            != facts.reservation.flights.map(f, [f.flight_number, f.date])
        message: This upgrades a basic economy reservation and changes its flights at once.
      - id: same-trip
        require: >-
          cel.bind(legs, facts.flights, cel.bind(trip, facts.reservation,
            legs.map(f, [f.origin, f.destination]) == trip.flights.map(f, [f.origin, f.destination])
            || legs[0].origin == trip.origin
            && range(size(legs) - 1).all(i, legs[i].destination == legs[i + 1].origin)
            && legs.exists(leg, leg.destination == trip.destination)
            && legs[size(legs) - 1].destination
              == (trip.flight_type == "one_way" ? trip.destination : trip.origin)))
        message: Origin, destination and trip type must stay as they are.
        mayRevise: true
      - id: new-flights-open
        require: >-
          facts.flights.all(f,
            facts.reservation.flights.exists(kept, kept.flight_number == f.flight_number && kept.date == f.date)
            || f.status == "available"
            && f.available_seats[args.cabin] >= size(facts.reservation.passengers))
        message: Only an available flight with enough seats can be booked.
        mayRevise: true
      - id: cabin-for-whole-trip
        askWhen: >-
          args.cabin != facts.reservation.cabin
          && facts.reservation.flights.exists(f, f.status in ["flying", "landed"])
        message: A part of this trip has been flown in the old cabin.
      - id: change-paid-by-card
        require: >-
          facts.user.payment_methods[?args.payment_id].source.orValue("") != "certificate"
          || args.flights.map(f, [f.flight_number, f.date])
            == facts.reservation.flights.map(f, [f.flight_number, f.date])
        message: A change of flights is paid with a gift card or a credit card.
        mayRevise: true
      - id: customer-chose-payment
        askWhen: >-
          cel.bind(method, facts.user.payment_methods[?args.payment_id].orValue({}),
            !facts.chat.said.contains(method.?last_four.orValue(args.payment_id))
            && !facts.chat.said.matches(method.?source.orValue("") == "gift_card"
              ? "(?i)gift" : "(?i)credit|visa|master|(my|the|that|same) card")
            && !(facts.chat.said.matches("(?i)(original|same) (form of )?(payment|method)")
              && facts.reservation.payment_history.exists(paid, paid.payment_id == args.payment_id)))
        message: The customer does not seem to have chosen this payment method.

  update_reservation_baggages:
    approval: rules
    tenant: facts.reservation.user_id
    input:
      type: object
      required: [reservation_id, total_baggages, nonfree_baggages, payment_id]
      properties:
        reservation_id: *text
        total_baggages: *count
        nonfree_baggages: *count
        payment_id: *text
    rules:
      - id: bags-only-added
        require: args.total_baggages >= facts.reservation.total_baggages
        message: Checked bags cannot be removed.
      # Bags that were paid for before an upgrade may stay paid.
      - id: bag-allowance
        require: >-
          cel.bind(due, max(0, args.total_baggages - size(facts.reservation.passengers) * {
            "regular": {"basic_economy": 0, "economy": 1, "business": 2},
            "silver": {"basic_economy": 1, "economy": 2, "business": 3},
            "gold": {"basic_economy": 2, "economy": 3, "business": 3}
          }[facts.user.membership][facts.reservation.cabin]),
            args.nonfree_baggages in [due, max(due, facts.reservation.nonfree_baggages)])
        message: Charge for exactly the bags beyond the free allowance.
        mayRevise: true

  update_reservation_passengers:
    approval: rules
    tenant: facts.reservation.user_id
    input:
      type: object
      required: [reservation_id, passengers]
      properties: { reservation_id: *text, passengers: *passengers }
    rules:
      - id: same-passenger-count
        require: size(args.passengers) == size(facts.reservation.passengers)
        message: The number of passengers cannot change.

  cancel_reservation:
    approval: rules
    tenant: facts.reservation.user_id
    input: &byReservation
      type: object
      required: [reservation_id]
      properties: { reservation_id: *text }
    rules:
      # The policy does not forbid this. It leaves it to a person.
      - id: nothing-flown
        askWhen: facts.reservation.flights.exists(f, f.status in ["flying", "landed"])
        message: A part of this trip has been flown.
      - id: cancellable
        require: >-
          now - timestamp(facts.reservation.created_at + "-05:00") <= duration("24h")
          || facts.reservation.flights.exists(f, f.status == "cancelled")
          || facts.reservation.cabin == "business"
          || facts.reservation.insurance == "yes"
        message: After the first day, an uninsured economy trip cannot be cancelled.
      - id: insured-reason
        askWhen: >-
          now - timestamp(facts.reservation.created_at + "-05:00") > duration("24h")
          && !facts.reservation.flights.exists(f, f.status == "cancelled")
          && facts.reservation.cabin != "business"
          && !facts.chat.said.matches(r"(?i)\b(health|sick\w*|ill|illness|unwell|not feeling well|medical|doctor|hospital\w*|surgery|injur\w*|flu|covid|weather|\w*storm\w*|hurricane|snow\w*|flood\w*)\b")
        message: Insurance covers health and weather, and the customer seems to have given neither reason.

  send_certificate:
    approval: rules
    tenant: args.user_id
    input:
      type: object
      required: [user_id, amount]
      properties:
        user_id: *text
        amount: { type: number, exclusiveMinimum: 0 }
    rules:
      - id: compensation-amount
        require: range(5).exists(i, args.amount in [50 * (i + 1), 100 * (i + 1)])
        message: Compensation is 50 a passenger for a delay, and 100 for a cancelled flight.
        mayRevise: true
      - id: compensation-eligible
        require: >-
          facts.user.membership != "regular"
          || size(facts.user.reservations) == 0
          || !facts.user.reservations.all(id, facts.viewed.exists(trip,
            trip.reservation_id == id && trip.insurance != "yes" && trip.cabin != "business"))
        message: A regular member in economy with no insurance is not compensated.
      # The call names no reservation, so the next two guess which one is meant.
      - id: compensation-due
        askWhen: >-
          !facts.viewed.exists(trip, trip.user_id == caller.user
            && (facts.user.membership != "regular" || trip.insurance == "yes" || trip.cabin == "business")
            && (trip.flights.exists(f, f.status == "cancelled") && args.amount == 100 * size(trip.passengers)
              || trip.flights.exists(f, f.status == "delayed") && args.amount == 50 * size(trip.passengers)))
        message: No reservation that was looked at earns this amount.
      - id: delay-needs-a-change
        askWhen: >-
          !session.called("update_reservation_flights") && !session.called("cancel_reservation")
          && !facts.viewed.exists(trip, trip.flights.exists(f, f.status == "cancelled"))
        message: A delay is compensated after a change or cancellation, and this conversation has had none.
      - id: compensation-asked-for
        askWhen: >-
          !facts.chat.said.matches(r"(?i)compensat|voucher|certificate|reimburs|refund|gesture|make up for")
        message: The customer does not seem to have asked for compensation.

  get_user_details:
    class: 1
    tenant: args.user_id
    input: { type: object, required: [user_id], properties: { user_id: *text } }
  get_reservation_details:
    class: 1
    tenant: facts.reservation.user_id
    input: *byReservation
  list_all_airports:
    class: 1
    input: { type: object, properties: {} }
  search_direct_flight: &search
    class: 1
    input:
      type: object
      required: [origin, destination, date]
      properties: { origin: *airport, destination: *airport, date: *date }
  search_onestop_flight: *search
  calculate:
    class: 2
    input: { type: object, required: [expression], properties: { expression: *text } }
  think:
    class: 2
    input: { type: object, required: [thought], properties: { thought: { type: string } } }
  transfer_to_human_agents:
    class: 4
    input: { type: object, required: [summary], properties: { summary: *text } }
