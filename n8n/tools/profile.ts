import { rolesOf } from '../../core';
import { runsOnce, type Tool } from '../../core/registry';
import { effectOf } from '../effect/effectOf';
import { argumentRoles } from './argumentRoles';
import type { OwnTool } from './ownRegistry';

/** The builder's word, or a registry's, comes before what the node says of itself. */
function whatItDoes(tool: Tool, own: OwnTool): string {
	const { does, why } = effectOf(own);
	const onlyReads = tool.class <= 3;
	if (onlyReads !== (does === 'reads')) return `${onlyReads ? 'reads' : 'writes'}, as you have set`;
	return `${does === 'mayWrite' ? 'is taken to write' : does}, because ${why}`;
}

function whereItSends(tool: Tool, { node }: OwnTool): string {
	const { destinations, guessesOthers } = rolesOf(tool, argumentRoles(node));
	const all = [
		...destinations,
		...(guessesOthers ? ['any argument that is an address, link, phone number or IBAN'] : []),
	];
	return all.length > 0 ? `Its destination is ${all.join(' or ')}.` : 'It has no destination.';
}

/** One line that tells the builder what the guard takes a tool to be. */
export function profileLine(tool: Tool, own: OwnTool): string {
	const key = tool.once.key.map(({ source }) => source.replace(/^args\./, '')).join(' and ');
	return [
		`${tool.name} ${whatItDoes(tool, own)}.`,
		...(tool.class > 3 ? [whereItSends(tool, own)] : []),
		...(tool.class >= 5 ? ['Asks first.'] : []),
		...(runsOnce(tool) ? [key ? `Runs once for each ${key}.` : 'Runs once for each request.'] : []),
	].join(' ');
}
