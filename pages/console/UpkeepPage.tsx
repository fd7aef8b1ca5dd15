import type { VNode } from 'preact';
import type { LogHealth, StoreSize } from '../../core/operations';
import { Button, Field, Hidden } from '../components/forms';
import { Callout, Card, Row, Time } from '../components/parts';
import { dayInWords } from '../times';
import { counted } from '../wording';
import { ActionForm, Frame, type Framed } from './Frame';

interface Upkeep {
	size: StoreSize;
	kind: 'embedded' | 'postgres';
	rows: number;
	oldestRowAt?: number;
	health: LogHealth;
}

function bytesInWords(bytes: number): string {
	const [unit, size] = Object.entries({ GB: 1e9, MB: 1e6 }).find(([, one]) => bytes >= one) ?? [
		'kB',
		1e3,
	];
	return `${(bytes / size).toFixed(bytes / size < 100 ? 1 : 0)} ${unit}`;
}

function growthInWords({ growth }: StoreSize, timeZone: string): string {
	if (!growth) return 'Known after a day of use';
	const since = `since ${dayInWords(growth.since, timeZone)}`;
	return growth.bytesADay > 0
		? `${bytesInWords(growth.bytesADay)} a day ${since}`
		: `None ${since}`;
}

export function FindPerson({ user }: { user?: string }): VNode {
	return (
		<form class="search">
			<Hidden fields={{ page: 'erase' }} />
			<Field
				name="user"
				label="Who?"
				hint="Their user ID, address or phone number."
				value={user}
				required
				exact
			/>
			<Button kind="quiet">Find</Button>
		</form>
	);
}

export function UpkeepPage(props: Framed & Upkeep): VNode {
	const { size, kind, rows, oldestRowAt, health, ...framed } = props;
	const { damage, passed } = health;
	return (
		<Frame {...framed} title="Upkeep" section="upkeep">
			<Card>
				<header>
					<h2>The log</h2>
					{damage && (
						<Callout tone="bad">
							The log is damaged. {damage.problem} Found on <Time at={damage.at} brief />. Find out
							who could write to the store, and put the row back from a backup.
						</Callout>
					)}
					<dl>
						<Row label="Holds">
							{counted(rows, 'row')}
							{oldestRowAt && `, since ${dayInWords(oldestRowAt, framed.timeZone)}`}
						</Row>
						{!damage && (
							<Row label="Last verified">
								{passed
									? [<Time at={passed.at} brief />, ': no row was changed or removed']
									: 'Never'}
							</Row>
						)}
					</dl>
					<ActionForm framed={framed} fields={{ action: 'verify' }}>
						<Button kind="quiet">Verify the log</Button>
					</ActionForm>
				</header>
			</Card>
			<Card>
				<header>
					<h2>The store</h2>
					<dl>
						<Row label="Kept in">{kind === 'embedded' ? "n8n's own folder" : 'PostgreSQL'}</Row>
						<Row label="Size">{bytesInWords(size.bytes)}</Row>
						<Row label="Growth">{growthInWords(size, framed.timeZone)}</Row>
					</dl>
				</header>
			</Card>
			{framed.operator.mayAct && (
				<Card>
					<header>
						<h2>Erase a person</h2>
						<FindPerson />
					</header>
				</Card>
			)}
		</Frame>
	);
}
