import type { RecordIndex, RecordKey, RecordKind, Records, Transaction } from '../model/store';

interface Open {
	key: RecordKey;
	record: object;
	indexOf(record: never): RecordIndex;
}

/** Records that are changed many times in one transaction, and written once. */
export class OpenRecords {
	readonly #open = new Map<string, Open>();

	constructor(private readonly tx: Transaction) {}

	async find<Kind extends RecordKind>(kind: Kind, id: string): Promise<Records[Kind] | undefined> {
		const open = this.#open.get(`${kind} ${id}`)?.record as Records[Kind] | undefined;
		return open ?? (await this.tx.get(kind, id));
	}

	set<Kind extends RecordKind, Stored extends Records[Kind]>(
		kind: Kind,
		id: string,
		record: Stored,
		indexOf: (record: Stored) => RecordIndex = () => ({}),
	): Stored {
		this.#open.set(`${kind} ${id}`, { key: { kind, id }, record, indexOf });
		return record;
	}

	async edit<Kind extends RecordKind, Stored extends Records[Kind]>(
		kind: Kind,
		id: string,
		create: () => Stored,
		indexOf?: (record: Stored) => RecordIndex,
	): Promise<Stored> {
		return this.set(kind, id, ((await this.find(kind, id)) as Stored) ?? create(), indexOf);
	}

	save(): void {
		for (const { key, record, indexOf } of this.#open.values()) {
			this.tx.put(key.kind, key.id, record, indexOf(record as never));
		}
	}
}
