# Each statement of `presplit` waits until HBase has done it, and does nothing if it was done before.
presplit = Object.new
class << presplit
  def split(table, key)
    key = raw(key)
    find = lambda { |all| all.select { |one| one[:start] < key }.last(1).reject { |one| one[:end] == key } }
    insist(table, "split at #{key.inspect}", find, true) do |regions|
      name, point = regions[0][:info].getRegionName, key.to_java_bytes
      raise 'the split switch is off' if since?(2, 0) && !admin.isSplitEnabled
      since?(2, 0) ? admin.splitRegionAsync(name, point).get : admin.splitRegion(name, point)
    end
  end

  def merge(table, first, last)
    goes = lambda { |key| key.between?(raw(first), raw(last)) }
    find = lambda { |all| all.select { |one| goes.call(one[:start]) || goes.call(one[:end]) } }
    insist(table, "merge from #{raw(first).inspect}", find, true) do |regions|
      names = regions.map { |one| one[:info].getEncodedNameAsBytes }
      raise 'the merge switch is off' if since?(2, 0) && !admin.isMergeEnabled
      if since?(2, 2)
        admin.mergeRegionsAsync(names.to_java(Java::byte[]), false).get
      else
        admin.mergeRegions(names[0], names[1], false)
      end
    end
  end

  def move(table, key, server)
    key = raw(key)
    holder = lambda { |all| all.select { |one| one[:start] <= key }.last(1) }
    find = lambda { |all| holder.call(all).reject { |one| address(one[:server]) == server } }
    insist(table, "move of #{key.inspect}", find, false) do |regions|
      target = admin.getClusterStatus.getServers.to_a.find { |one| address(one) == server }
      raise "#{server} is not running; audit again" if target.nil?
      send_to(regions[0], target.getServerName.to_java_bytes)
    end
  end

  # `find` gives the regions that the step needs, and none once it is done.
  def insist(table, step, find, needs_files)
    pause = 0.2
    began = Time.now
    until (regions = find.call(regions_of(table))).empty?
      begin
        yield regions
        next if soon? { find.call(regions_of(table)).size != regions.size }
      rescue java.io.IOException, java.util.concurrent.ExecutionException => refusal
        raise if refusal.to_s =~ /AccessDenied|TableNot/
      end
      if Time.now - began > 3600
        raise "#{table}: HBase still refuses the #{step}; run this again later. #{refusal}"
      end
      puts "#{table}: waiting for HBase to allow the #{step}" if pause > 5
      sleep pause
      pause = [pause * 2, 60].min
      free_files(regions) if needs_files
    end
  end

  def soon?
    25.times do
      return true if yield
      sleep 0.2
    end
    false
  end

  # A new region is held by its parent's files until it has compacted them away and is opened again.
  def free_files(regions)
    [regions.first, regions.last].uniq.each do |one|
      sleep 0.5 until admin.getCompactionStateForRegion(one[:info].getRegionName).to_s == 'NONE'
      send_to(one, nil)
    end
    admin.runCatalogScan if regions.size > 1
  rescue java.io.IOException, java.lang.IllegalArgumentException
    nil
  end

  def send_to(region, server)
    admin.java_send(:move, [Java::byte[], Java::byte[]], region[:info].getEncodedNameAsBytes, server)
  end

  # While regions change, hbase:meta can show a hole or a region with no server.
  def regions_of(table)
    name = org.apache.hadoop.hbase.TableName.valueOf(table)
    raise "#{table} is not enabled" unless admin.isTableEnabled(name)
    3000.times do
      places = admin.getConnection.getRegionLocator(name).getAllRegionLocations.to_a.compact
      all = places.map do |place|
        info = since?(2, 0) ? place.getRegion : place.getRegionInfo
        keys = [info.getStartKey, info.getEndKey].map { |bytes| String.from_java_bytes(bytes) }
        { :info => info, :server => place.getServerName, :start => keys[0], :end => keys[1] }
      end
      all = all.select { |one| one[:info].getReplicaId == 0 && one[:server] }
      starts, ends = all.map { |one| one[:start] }, all.map { |one| one[:end] }
      return all if !all.empty? && starts + [''] == [''] + ends
      sleep 0.2
    end
    raise "#{table} has a region that no server opens"
  end

  def raw(key)
    String.from_java_bytes(key.to_java_bytes)
  end

  def address(server)
    "#{server.getHostname}:#{server.getPort}"
  end

  def since?(major, minor)
    version = org.apache.hadoop.hbase.util.VersionInfo.getVersion.split('.').first(2)
    (version.map { |part| part.to_i } <=> [major, minor]) >= 0
  end

  def admin
    return @admin if @admin
    settings = org.apache.hadoop.hbase.HBaseConfiguration.create
    @admin = org.apache.hadoop.hbase.client.ConnectionFactory.createConnection(settings).getAdmin
  end
end
