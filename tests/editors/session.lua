-- Edits rod.cnc with the server that the plugin has started, through Neovim's own client and handlers.

local function expect(found, wanted)
  assert(vim.deep_equal(found, wanted), debug.traceback(vim.inspect(found) .. " is not " .. vim.inspect(wanted), 2))
end

local function wait_for_codes(codes)
  local function shown()
    return vim.tbl_map(function(diagnostic)
      return diagnostic.code
    end, vim.diagnostic.get(0))
  end
  vim.wait(30000, function()
    return vim.deep_equal(shown(), codes)
  end, 5)
  expect(shown(), codes)
end

local function move_to(text)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\V" .. text, "c") > 0, text)
end

local function ask(method, text, more)
  move_to(text)
  local params = vim.tbl_extend("error", vim.lsp.util.make_position_params(), more or {})
  local _, reply = next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 30000))
  return reply.result, reply.error
end

local function field(name, list)
  return vim.tbl_map(function(entry)
    return entry[name]
  end, list)
end

local function text_from(line, column)
  return vim.fn.getline(line):sub(column)
end

local function diagnostics_follow_the_typing()
  wait_for_codes({ "missing-producer" })
  local fault = vim.diagnostic.get(0)[1]
  expect(text_from(fault.lnum + 1, fault.col + 1), "[west @ u : t-1, i-1]")
  vim.cmd([[%s/i-1\]/& else/]])
  wait_for_codes({ "syntax" })
  vim.cmd([[%s/t-1, i-1\] else/t, i] else 0/]])
  wait_for_codes({ "cycle" })
  vim.cmd([[%s/west @ u : t, i/west @ u : t-1, i-1/]])
  wait_for_codes({})
end

local function names_are_explained()
  expect(ask("hover", "u : t-1").contents.value:match("Written by.-(%(relax%) %b[])"), "(relax) [next @ u : t, i]")
  vim.wait(30000, function()
    return ask("hover", "relax").contents.value:find("Tiled along")
  end, 5)
  expect(ask("hover", "relax").contents.value:match("Tiled along `t`"), "Tiled along `t`")

  vim.lsp.util.jump_to_location(ask("definition", "west) / 2"), "utf-16")
  expect(text_from(".", vim.fn.col(".")), "west @ u : t-1, i-1] else 0")
  expect(#ask("references", "N,", { context = { includeDeclaration = false } }), 3)
  expect(field("label", ask("completion", "u : t-1")), { "u" })
  expect(field("name", ask("documentSymbol", "N")), { "N", "T", "u", "start", "finish", "relax" })
end

local function names_are_changed()
  vim.lsp.util.apply_workspace_edit(ask("rename", "west @", { newName = "left" }), "utf-16")
  expect(vim.fn.getline("$"), "  { /* 😀 */ next = (here + left) / 2; }")
  expect(select(2, ask("rename", "left @", { newName = "here" })).message, "'here' already means something else here")
end

local function saving_checks_the_bodies()
  vim.cmd([[%s/here + left/here + lost/ | write]])
  wait_for_codes({ "c++" })
  local fault = vim.diagnostic.get(0)[1]
  expect(vim.fn.getline(fault.lnum + 1):sub(fault.col + 1, fault.end_col), "lost")
  vim.cmd([[%s/here + lost/here + left/]])
  wait_for_codes({})
end

local function saving_a_used_file_checks_its_user()
  vim.cmd("write | edit user.cnc")
  vim.fn.setline(1, { "[double x : i];", 'use r = "rod.cnc" (first = [x : 0..3], T = 1);', "env -> [x : 0..3];" })
  wait_for_codes({ "undefined-name" })
  vim.cmd([[set hidden | buffer rod.cnc | %s/start @/first @/ | write | buffer user.cnc]])
  wait_for_codes({})
  expect(vim.uri_to_fname(ask("definition", "first").uri), vim.fn.fnamemodify("rod.cnc", ":p"))
  expect(#vim.lsp.get_active_clients(), 1)
end

local passed, fault = pcall(function()
  vim.cmd("cd %:h")
  diagnostics_follow_the_typing()
  names_are_explained()
  names_are_changed()
  saving_checks_the_bodies()
  saving_a_used_file_checks_its_user()
end)
vim.fn.writefile(vim.split(passed and "passed" or fault, "\n"), vim.env.RESULT)
