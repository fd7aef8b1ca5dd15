import type { Story } from '../story';
import { approvalInbox } from './approvalInbox';
import { auditReport } from './auditReport';
import { stopSwitch } from './console';
import { customerOperations } from './customerOperations';
import { mcpServer } from './mcpServer';
import { orderAgent } from './orderAgent';
import { protectWatchEnforce } from './protectWatchEnforce';
import { reconciliation } from './reconciliation';
import { refund, refundInOneNode } from './refund';
import { replyCheck } from './replyCheck';
import { reviewer } from './reviewer';
import { secondTry } from './secondTry';
import { supportChat } from './supportChat';

/** The audit report comes last, so that it has the others to report on. */
export const stories: Story[] = [
	refund,
	refundInOneNode,
	secondTry,
	approvalInbox,
	protectWatchEnforce,
	orderAgent,
	supportChat,
	reviewer,
	mcpServer,
	customerOperations,
	replyCheck,
	reconciliation,
	stopSwitch,
	auditReport,
];
