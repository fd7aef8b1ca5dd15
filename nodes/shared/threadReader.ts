import type { IExecuteFunctions, ISourceData } from 'n8n-workflow';
import { kindOf } from '../../n8n';
import { linkedAncestors, runData, workflowGraph } from '../internals';

/**
 * Names the exchange with a model that an input item belongs to. An item that left this node and has
 * come back through a model is that model's next try. Any other begins an exchange of its own.
 */
export function threadReader(context: IExecuteFunctions, run: number): (index: number) => string {
	const { name } = context.getNode();
	let models: Set<string> | undefined;

	function threadOf(inRun: number, index: number, from?: ISourceData | null): string {
		const own = `${name}/${inRun}/${index}`;
		if (inRun === 0) return own;
		models ??= new Set(
			workflowGraph(context).nodes.flatMap((node) => (kindOf(node) === 'model' ? node.name : [])),
		);
		let passedModel = false;
		const isOwnOutput = ({ node }: { node: string }): boolean => {
			passedModel ||= models!.has(node);
			return node === name;
		};
		const [left] = linkedAncestors(context, index, isOwnOutput, from);
		if (!left || !passedModel) return own;
		const earlier = left.source.previousNodeRun ?? 0;
		const [link = 0] = [left.item.pairedItem ?? []].flat();
		const [source] = runData(context)!.resultData.runData[name][earlier].source;
		return threadOf(earlier, typeof link === 'number' ? link : link.item, source);
	}
	return (index) => threadOf(run, index);
}
