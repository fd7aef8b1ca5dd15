import { ConfigurationError } from '../../core';
import { moveStore } from '../../stores/moveStore';
import { openExistingStore } from '../../stores/openStore';
import { EXIT, type Command } from '../command';
import { postgresSettings, STORE_OPTIONS } from '../storeOptions';
import { printJson, warn } from '../terminal';

export const storeMove: Command = {
	name: 'store move',
	usage: '--embedded FOLDER --postgres URL',
	summary: 'Move an embedded store, whole, to an empty PostgreSQL schema',
	details: `Afterwards the embedded store takes no writes. The new store has the same secret.
Prints how many rows of each table were moved. A move that was cut short can be run again.`,
	options: STORE_OPTIONS,
	maxFiles: 0,

	async run(invocation) {
		const { options, terminal } = invocation;
		const folder = options.embedded;
		if (!folder || !options.postgres) {
			throw new ConfigurationError('Name both stores: --embedded FOLDER and --postgres URL.');
		}
		const source = await openExistingStore(folder);
		await source.close();
		const settings = await postgresSettings(invocation, source.secret.toString());
		await printJson(terminal, await moveStore(folder, settings));
		warn(
			terminal,
			`Now pick a Tool Guard credential for this store on every node. Its Secret is in the file "secret" in ${folder}.`,
		);
		return EXIT.passed;
	},
};
