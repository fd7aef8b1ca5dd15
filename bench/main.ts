import { cpus } from 'node:os';
import { isMet, type Benchmark, type Measure } from './measure';
import { agentTools } from './measures/agentTools';
import { eventLoop } from './measures/eventLoop';
import { savedSize } from './measures/savedSize';
import { conversation } from './measures/conversation';
import { core } from './measures/core';
import { heap } from './measures/heap';
import { pages } from './measures/pages';
import { inbox } from './measures/inbox';
import { processes } from './measures/processes';
import { refundFlow } from './measures/refundFlow';
import { rows } from './measures/rows';
import { sideBySide } from './measures/sideBySide';
import { items, results, sessions, texts } from './measures/size';
import { storeGrowth } from './measures/storeGrowth';
import { storeStalls } from './measures/storeStalls';
import { tools } from './measures/tools';
import { validateNode } from './measures/validateNode';
import { measureReviewer } from './reviewer/main';

const BENCHMARKS: Record<string, Benchmark> = {
	heap,
	core,
	tools,
	processes,
	storeStalls,
	items,
	results,
	texts,
	conversation,
	sessions,
	eventLoop,
	rows,
	pages,
	inbox,
	validateNode,
	refundFlow,
	agentTools,
	sideBySide,
	storeGrowth,
	savedSize,
};

/** These fill a store with 100,000 calls or more, so they run only when named, or under `all`. */
const SLOW = ['heap', 'rows', 'pages'];

function line(measure: Measure): string {
	const { name, value, unit, target, detail } = measure;
	const figure = `${Number(value.toPrecision(3))}${unit}`;
	if (!target) return `      ${name}: ${figure} (${detail})`;
	const aim = 'atMost' in target ? `at most ${target.atMost}` : `at least ${target.atLeast}`;
	return `${isMet(measure) ? 'met ' : 'MISS'}  ${name}: ${figure} (${detail}), target ${aim}${unit}`;
}

async function main(given: string[]): Promise<number> {
	if (given[0] === 'reviewer') return await measureReviewer(given.slice(1));
	const known = Object.keys(BENCHMARKS);
	const names = given[0] === 'all' ? known : given;
	if (!names.every((name) => known.includes(name))) {
		console.error(`Usage: npm run bench -- [${known.join('] [')}], or all, or reviewer`);
		return 2;
	}
	console.log(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}`);
	const measures: Measure[] = [];
	for (const name of names.length > 0 ? names : known.filter((one) => !SLOW.includes(one))) {
		for await (const measure of BENCHMARKS[name]()) {
			if (measure.target) measures.push(measure);
			console.log(line(measure));
		}
	}
	const met = measures.filter(isMet).length;
	console.log(`${met} met, ${measures.length - met} missed`);
	return met === measures.length ? 0 : 1;
}

void main(process.argv.slice(2)).then((code) => process.exit(code));
