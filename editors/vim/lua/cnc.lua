local M = {}

local client_id

-- One language server serves every graph.
function M.attach()
  if not (client_id and vim.lsp.get_client_by_id(client_id)) then
    local start = vim.lsp.start or vim.lsp.start_client -- Before Neovim 0.8 there is only the second.
    client_id = start({ name = "cncc", cmd = { vim.g.cnc_compiler, "lsp" } })
  end
  if client_id then
    vim.lsp.buf_attach_client(0, client_id)
  end
end

return M
