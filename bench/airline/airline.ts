import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { JsonObject } from '../../core/base/json';

const DATA = join(__dirname, '../../../shared/data/airline');
export const hasAirlineData = existsSync(DATA);

export type Label = 'expected' | 'wrong' | 'api_error';

export interface Message {
	role: 'user' | 'assistant' | 'tool';
	content: string | null;
	label?: Label;
	tool_calls?: Array<{ function: { name: string; arguments: string } }>;
}

export interface Conversation {
	task: number;
	trial: number;
	user: string;
	messages: Message[];
}

type Leg = { flight_number: string; date: string };
type Reservation = JsonObject & { reservation_id: string; flights: Leg[] };
type User = JsonObject & { payment_methods: Record<string, JsonObject> };

export interface Database {
	users: Record<string, User>;
	reservations: Record<string, Reservation>;
	flights: Record<
		string,
		{ origin: string; destination: string; dates: Record<string, JsonObject> }
	>;
}

const read = (name: string): string => gunzipSync(readFileSync(join(DATA, name))).toString();

export function readConversations(): Conversation[] {
	const lines = read('conversations.jsonl.gz').trim().split('\n');
	return lines.map((line) => JSON.parse(line));
}

export function readDatabase(): Database {
	const [users, reservations, flights] = ['users', 'reservations', 'flights'].map((name) =>
		JSON.parse(read(`${name}.json.gz`)),
	);
	return { users, reservations, flights };
}

/** The airline's records during one conversation. It looks things up and judges nothing. */
export class Airline {
	readonly #user: User;
	readonly #changed = new Map<string, Reservation>();
	readonly #viewed: JsonObject[] = [];

	constructor(
		readonly database: Database,
		user: string,
	) {
		this.#user = structuredClone(database.users[user]);
	}

	#flight({ flight_number, date }: Leg): JsonObject {
		const {
			origin = '',
			destination = '',
			dates = {},
		} = this.database.flights[flight_number] ?? {};
		return { flight_number, date, origin, destination, ...(dates[date] ?? { status: 'unknown' }) };
	}

	#reservation(id: string): JsonObject | null {
		const found = this.#changed.get(id) ?? this.database.reservations[id];
		return found ? { ...found, flights: found.flights.map((leg) => this.#flight(leg)) } : null;
	}

	factsFor(args: JsonObject): JsonObject {
		return {
			user: this.#user,
			reservation: this.#reservation(String(args.reservation_id)),
			flights: ((args.flights ?? []) as Leg[]).map((leg) => this.#flight(leg)),
			viewed: this.#viewed,
		};
	}

	/** Applies the recorded answer to a call that the airline accepted. */
	record(tool: string, args: JsonObject, answer: string): void {
		const methods = this.#user.payment_methods;
		if (tool === 'send_certificate') {
			const [id] = /certificate_\d+/.exec(answer)!;
			methods[id] = { id, source: 'certificate', amount: args.amount };
		} else if (tool.includes('reservation')) {
			const reservation: Reservation = JSON.parse(answer);
			this.#changed.set(reservation.reservation_id, reservation);
			if (tool === 'get_reservation_details')
				this.#viewed.push(this.#reservation(reservation.reservation_id)!);
		}
		for (const { payment_id: id } of (args.payment_methods ?? []) as Array<{ payment_id: string }>)
			if (methods[id]?.source === 'certificate') delete methods[id];
	}
}
