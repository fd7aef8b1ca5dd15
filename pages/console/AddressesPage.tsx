import type { VNode } from 'preact';
import type { AllowedAddress } from '../../core/operations';
import { Button } from '../components/forms';
import { Time } from '../components/parts';
import { Table, type Column } from '../components/Table';
import { Text } from '../components/Text';
import { ActionForm, Frame, link, type Framed } from './Frame';
import { Person } from './parts';

export function AddressesPage(
	props: Framed & { addresses: AllowedAddress[]; next?: string },
): VNode {
	const { operator, addresses, next } = props;
	const columns: Array<Column<AllowedAddress>> = [
		{ title: 'Address', cell: ({ address }) => <Text value={address} /> },
		{ title: 'For', cell: ({ user }) => <Person name={user} /> },
		{ title: 'Allowed by', cell: ({ by }) => <Person name={by} /> },
		{ title: 'Since', cell: ({ at }) => <Time at={at} brief /> },
	];
	const withdraw: Column<AllowedAddress> = {
		title: 'Withdraw',
		cell: ({ id }) => (
			<ActionForm framed={props} fields={{ action: 'withdraw', id }}>
				<Button kind="quiet">Ask again</Button>
			</ActionForm>
		),
	};
	return (
		<Frame {...props} title="Allowed addresses" section="addresses">
			<p class="muted">
				A person approved a call to each of these, and said not to ask again. That holds for one
				user.
			</p>
			<Table
				caption="Addresses that need no question"
				columns={operator.mayAct ? [...columns, withdraw] : columns}
				rows={addresses}
				empty="Nobody has allowed an address."
			/>
			{next && <a href={link({ page: 'addresses', after: next })}>Next</a>}
		</Frame>
	);
}
