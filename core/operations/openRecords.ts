import type { RecordIndex, RecordKey, RecordKind, Transaction } from '../model/store';

interface Open {
	key: RecordKey;
	record: object;
	indexOf(record: never): RecordIndex;
}

/** Records that are changed many times in one transaction, and written once. */
export class OpenRecords {
	readonly #open = new Map<string, Open>();

	constructor(private readonly tx: Transaction) {}

	async find<Stored>(kind: RecordKind, id: string): Promise<Stored | undefined> {
		return (this.#open.get(`${kind} ${id}`)?.record as Stored) ?? (await this.tx.get(kind, id));
	}

	set<Stored extends object>(
		kind: RecordKind,
		id: string,
		record: Stored,
		indexOf: (record: Stored) => RecordIndex = () => ({}),
	): Stored {
		this.#open.set(`${kind} ${id}`, { key: { kind, id }, record, indexOf });
		return record;
	}

	async edit<Stored extends object>(
		kind: RecordKind,
		id: string,
		create: () => Stored,
		indexOf?: (record: Stored) => RecordIndex,
	): Promise<Stored> {
		return this.set(kind, id, (await this.find<Stored>(kind, id)) ?? create(), indexOf);
	}

	save(): void {
		for (const { key, record, indexOf } of this.#open.values()) {
			this.tx.put(key.kind, key.id, record, indexOf(record as never));
		}
	}
}
