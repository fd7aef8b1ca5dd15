import { StoreInDoubt, type Store } from '../core';

const RESTORE: Record<Store['kind'], string> = {
	embedded:
		"stop n8n, replace the folder tool-guard in n8n's .n8n folder with its newest backup, and start n8n",
	postgres:
		"stop n8n, restore the newest backup of the store's schema in PostgreSQL, and start n8n",
};

export function inDoubt(kind: Store['kind'], doubt: string): StoreInDoubt {
	return new StoreInDoubt(
		`Tool Guard has stopped all calls, as some could run a second time. ${doubt} To restore it, ${RESTORE[kind]}. To start afresh or go on with what is there, first check in your services what has been done already. Then run a Guard Ledger node with Resource "Store" and Operation "Carry On".`,
	);
}
