import { constants, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Sighting } from './driver';
import type { Meta } from './meta';

/** How far a store was seen to have come. */
export interface Mark {
	id: string;
	epoch: number;
	seq: number;
	mac: string;
	time: number;
}

export const LOST = 'The store is empty, though it was in use before.';
/** Each write covers the last one whole, as a file that is replaced makes the disk wait. */
const FILE_LENGTH = 256;

/** Remembers a store from outside it, in this process and in a file. It is never ahead of a commit. */
export class Witness {
	#mark: Mark | undefined;

	constructor(private readonly file?: string) {
		if (file) this.#mark = readMark(file);
	}

	/** Take it before reading the store, or a commit in between will look forgotten. */
	get mark(): Mark | undefined {
		return this.#mark;
	}

	saw({ id, epoch, head_seq: seq, head_mac: mac }: Meta, time: number): void {
		const known = this.#mark;
		if (known?.id === id && (epoch - known.epoch || seq - known.seq) <= 0) return;
		this.#mark = { id, epoch, seq, mac, time };
		if (!this.file) return;
		try {
			if (!known) mkdirSync(dirname(this.file), { recursive: true });
			const flag = constants.O_WRONLY | constants.O_CREAT;
			writeFileSync(this.file, JSON.stringify(this.#mark).padEnd(FILE_LENGTH), {
				flag: flag as never,
				mode: 0o600,
			});
		} catch {
			// The commit stands, and this process still remembers it.
		}
	}
}

function readMark(file: string): Mark | undefined {
	try {
		const mark = JSON.parse(readFileSync(file, 'utf8')) as Mark;
		return [mark.seq, mark.epoch, mark.time].every(Number.isFinite) ? mark : undefined;
	} catch {
		// It is not synced to disk, so a power cut may leave it empty.
		return undefined;
	}
}

/** What the store has forgotten of `mark`, or is known to have forgotten. */
export function doubtAbout(meta: Sighting, mark?: Mark): string | undefined {
	if (meta.doubt !== null) return meta.doubt;
	if (!mark || mark.seq === 0 || meta.epoch > mark.epoch) return undefined;
	const lastUse = `It was last seen with ${mark.seq} rows in its log, at ${new Date(mark.time).toISOString()}.`;
	if (meta.head_seq === 0) return `${LOST} ${lastUse}`;
	// Another store with a history of its own does not get here by accident.
	if (meta.id !== mark.id) return undefined;
	const reaches = meta.head_seq >= mark.seq && (meta.witnessed ?? mark.mac) === mark.mac;
	return reaches && meta.epoch === mark.epoch
		? undefined
		: `The store is an older copy. ${lastUse}`;
}
